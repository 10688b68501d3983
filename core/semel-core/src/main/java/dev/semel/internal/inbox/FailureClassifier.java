package dev.semel.internal.inbox;

import dev.semel.CommitUnknownException;
import dev.semel.OverloadedException;
import dev.semel.StoreUnavailableException;
import dev.semel.internal.Causes;
import dev.semel.internal.VendorErrors;
import dev.semel.internal.VendorErrors.Meaning;
import dev.semel.store.StoreException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.regex.Pattern;

/**
 * Decides whether a failure was caused by a message or by an outage of the database. An inbox must not give up on
 * messages during an outage, because it would give up on all of them.
 */
final class FailureClassifier {

    private static final int VALIDATION_SECONDS = 3;

    /** Standard SQLSTATEs: connection failure, serialization failure, timeout, read-only transaction. */
    private static final Pattern OUTAGE = Pattern.compile("08...|40001|HYT00|25006");

    /** Standard SQLSTATEs about rights, which may be Semel's own, and those that give no cause. */
    private static final Pattern UNCLEAR = Pattern.compile("42000|28...|HY000|null");

    private static final Optional<VendorErrors> VENDORS = ServiceLoader.load(
                    VendorErrors.class, VendorErrors.class.getClassLoader())
            .findFirst();

    private FailureClassifier() {}

    /** Returns whether a handler's exception says that a database or a store is failing, or too busy. */
    static boolean isOutage(Throwable thrown) {
        return Causes.chain(thrown)
                .anyMatch(cause -> cause instanceof StoreUnavailableException
                        || cause instanceof OverloadedException
                        || (cause instanceof SQLException e && meaningOf(e) == Meaning.OUTAGE));
    }

    private static Meaning meaningOf(SQLException e) {
        String state = String.valueOf(e.getSQLState());
        if (OUTAGE.matcher(state).matches()
                || (e instanceof SQLTransientConnectionException && e.getSQLState() == null)) {
            return Meaning.OUTAGE;
        }
        return VENDORS.flatMap(vendors -> vendors.meaningOf(e))
                .orElse(UNCLEAR.matcher(state).matches() ? Meaning.UNCLEAR : Meaning.BAD_WRITE);
    }

    /** Returns whether a transaction failed because of its work, after that returned: by a constraint or a framework. */
    static boolean isWorksFault(Throwable failure) {
        if (failure instanceof CommitUnknownException || isOutage(failure)) {
            return false;
        }
        return Causes.chain(failure)
                        .noneMatch(cause -> cause instanceof SQLException || cause instanceof StoreException)
                || Causes.chain(failure)
                        .anyMatch(cause -> cause instanceof SQLException e && meaningOf(e) == Meaning.BAD_WRITE);
    }

    /** A handler may hide why it failed, so the connection is asked too. */
    static boolean isAlive(Connection connection) {
        try {
            return connection.isValid(VALIDATION_SECONDS);
        } catch (SQLException e) {
            return false;
        }
    }
}
