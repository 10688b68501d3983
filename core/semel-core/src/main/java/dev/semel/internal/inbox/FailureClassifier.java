package dev.semel.internal.inbox;

import dev.semel.CommitUnknownException;
import dev.semel.OverloadedException;
import dev.semel.StoreUnavailableException;
import dev.semel.internal.Causes;
import dev.semel.store.StoreException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Tells a message that cannot be handled from a database that can handle none just now. Giving up on messages during
 * an outage would give up on all of them.
 */
final class FailureClassifier {

    private static final int VALIDATION_SECONDS = 3;

    /** SQLSTATEs: connection, rolled back, out of resources, shut down, I/O, lock time-out, read-only. */
    private static final Pattern OUTAGE = Pattern.compile("08...|40001|40P01|53...|57P..|58...|55P03|HYT00|25006");
    /** Disk full, too many connections, table full, lock time-out, and read-only twice. Their state says nothing. */
    private static final Set<Integer> MYSQL_OUTAGE = Set.of(1021, 1040, 1114, 1205, 1290, 1836);

    private static final Pattern SQLITE_OUTAGE = Pattern.compile("\\[SQLITE_(BUSY|LOCKED|FULL|IOERR|READONLY)");

    /** Rights and missing tables, which may well be Semel's own, and the states that say nothing. */
    private static final Pattern UNTELLING = Pattern.compile("42501|42000|42P01|42S02|28...|HY000|S1000|90...|null");

    private FailureClassifier() {}

    /** Whether what a handler threw says that a database or a store is failing, or too busy. */
    static boolean isOutage(Throwable thrown) {
        return Causes.chain(thrown)
                .anyMatch(cause -> cause instanceof StoreUnavailableException
                        || cause instanceof OverloadedException
                        || (cause instanceof SQLException e && saysOutage(e)));
    }

    private static boolean saysOutage(SQLException e) {
        String state = String.valueOf(e.getSQLState());
        return OUTAGE.matcher(state).matches()
                || (e instanceof SQLTransientConnectionException && e.getSQLState() == null)
                || (state.equals("HY000") && MYSQL_OUTAGE.contains(e.getErrorCode()))
                || SQLITE_OUTAGE.matcher(String.valueOf(e.getMessage())).lookingAt();
    }

    /** Whether a transaction whose work returned was undone because of that work: a constraint, or a framework's veto. */
    static boolean isWorksFault(Throwable failure) {
        if (failure instanceof CommitUnknownException || isOutage(failure)) {
            return false;
        }
        return Causes.chain(failure)
                        .noneMatch(cause -> cause instanceof SQLException || cause instanceof StoreException)
                || Causes.chain(failure).anyMatch(cause -> cause instanceof SQLException e && namesAFault(e));
    }

    private static boolean namesAFault(SQLException e) {
        return !UNTELLING.matcher(String.valueOf(e.getSQLState())).matches()
                || String.valueOf(e.getMessage()).startsWith("[SQLITE_CONSTRAINT");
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
