package dev.semel.jdbc.internal.sql;

import dev.semel.internal.Causes;
import dev.semel.jdbc.internal.durability.Durability;
import dev.semel.store.StoreException;
import dev.semel.store.StoreException.Kind;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientConnectionException;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a failed statement says about its write. Only an error known to be a refusal is taken for one. */
public enum SqlFailure {
    /** Not applied, because another writer got there first or has the whole database. Try again. */
    RACED(Kind.NOT_APPLIED),
    /** Not applied, because one of its rows stayed locked. Try again, apart from other writes. */
    BLOCKED(Kind.NOT_APPLIED),
    /** Not applied, and trying again would not help. */
    REFUSED(Kind.NOT_APPLIED),
    /** Not applied, because the connection leads to a read-only server or a former primary. A new one may not. */
    WRONG_SERVER(Kind.NOT_APPLIED),
    /** Not applied, because the database cannot be trusted to keep it just now, through any connection. */
    NOT_DURABLE(Kind.NOT_APPLIED),
    /** Not applied, because it is too large or the database is full. */
    NO_ROOM(Kind.NO_ROOM),
    /** Perhaps applied. The connection can no longer be trusted. */
    UNKNOWN(Kind.UNKNOWN);

    /** A failure that Semel's own code has diagnosed. */
    static final class Diagnosed extends SQLException {
        private final SqlFailure fault;

        private Diagnosed(SqlFailure fault, String message) {
            super(message);
            this.fault = fault;
        }
    }

    private static final Pattern PASSWORD = Pattern.compile("(?i)(?<=password=|pwd=)\\S+|(?<=://)\\S+(?=@)");

    private final Kind kind;

    SqlFailure(Kind kind) {
        this.kind = kind;
    }

    public static SqlFailure of(DatabaseTraits dialect, Throwable failure) {
        if (failure instanceof Diagnosed diagnosed) {
            return diagnosed.fault;
        }
        return failure instanceof SQLException e && !isAboutTheConnection(e) ? dialect.classify(e) : UNKNOWN;
    }

    /** Classifies an error by the SQLSTATEs that mean the same in every database. */
    public static SqlFailure ofStandardState(SQLException e) {
        // Read-only transaction. Drivers use other states of class 25 to say that they have reconnected.
        if (hasState(e, "25006")) {
            return WRONG_SERVER;
        }
        // The server rejected the statement: bad data, a constraint, missing rights and the like.
        return hasState(e, "0A", "22", "23", "3D", "3F", "42", "44", "45") ? REFUSED : UNKNOWN;
    }

    /** Returns whether the error's SQLSTATE is one of these, or is in one of these two-character classes. */
    public static boolean hasState(SQLException e, String... statesOrClasses) {
        String state = e.getSQLState();
        return state != null
                && state.length() == 5
                && Stream.of(statesOrClasses).anyMatch(state::startsWith);
    }

    /** Returns whether the server itself answered with this error. If not, the connection failed. */
    public static boolean isServerError(SQLException e) {
        return !isAboutTheConnection(e)
                && !Objects.requireNonNullElse(e.getSQLState(), "08").startsWith("08");
    }

    /** Some drivers give these types to errors that the server sent, but those have the server's error code. */
    private static boolean isAboutTheConnection(SQLException e) {
        return e.getErrorCode() <= 0
                && (e instanceof SQLTransientConnectionException
                        || e instanceof SQLNonTransientConnectionException
                        || e instanceof SQLRecoverableException);
    }

    /** Whether this is how Semel's own check says that the connection leads to the wrong server. */
    public static boolean isWrongServer(Throwable failure) {
        return failure instanceof Diagnosed diagnosed && diagnosed.fault == WRONG_SERVER;
    }

    /** Whether one of {@link Durability}'s checks has refused a connection. */
    public static boolean isFailedCheck(Throwable failure) {
        return failure instanceof Diagnosed diagnosed
                && (diagnosed.fault == WRONG_SERVER || diagnosed.fault == NOT_DURABLE);
    }

    /** Runs the part of an operation that follows a committed write, so that no failure of it reads as a refusal. */
    public static <T> T afterWrite(Connection connection, Sql.Work<T> work) throws SQLException {
        try {
            return work.run(connection);
        } catch (SQLException e) {
            throw unknownOutcome(e);
        }
    }

    /** The same as {@link #afterWrite}, for a step without a result. */
    public static void runAfterWrite(Sql.Action step) throws SQLException {
        try {
            step.run();
        } catch (SQLException e) {
            throw unknownOutcome(e);
        }
    }

    private static SQLException unknownOutcome(SQLException cause) {
        SQLException unknown = UNKNOWN.exception(String.valueOf(cause.getMessage()));
        unknown.initCause(cause);
        return unknown;
    }

    /** An exception that {@link #of} reads as this fault. */
    public SQLException exception(String message) {
        return new Diagnosed(this, message);
    }

    /** One line that ends with the driver's words. Drivers quote URLs, so a cause that shows a password is left out. */
    public StoreException report(String what, Throwable cause) {
        boolean showsPassword = Causes.chain(cause)
                .anyMatch(link ->
                        PASSWORD.matcher(String.valueOf(link.getMessage())).find());
        String words = Objects.requireNonNullElse(cause.getMessage(), cause.toString());
        String line = PASSWORD.matcher(words.lines().findFirst().orElse("")).replaceAll("***");
        return new StoreException(kind, what + ": " + line, showsPassword ? null : cause);
    }
}
