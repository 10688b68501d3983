package dev.semel.jdbc.internal.sql;

import dev.semel.internal.Causes;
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

/** What a failed statement means for its write. An error that is not recognized counts as {@link #UNKNOWN}. */
public enum SqlFailure {
    /** Not applied, because another writer was first or has locked the whole database. Try again. */
    RACED(Kind.NOT_APPLIED),
    /** Not applied, because one of its rows stayed locked. Try again, separately from other writes. */
    BLOCKED(Kind.NOT_APPLIED),
    /** Not applied, and trying again would not help. */
    REFUSED(Kind.NOT_APPLIED),
    /** Not applied, because the server is read-only or a former primary. A new connection may reach another. */
    WRONG_SERVER(Kind.NOT_APPLIED),
    /** Not applied, because the database might lose the write just now. A new connection would not help. */
    NOT_DURABLE(Kind.NOT_APPLIED),
    /** Not applied, because it is too large or the database is full. */
    NO_ROOM(Kind.NO_ROOM),
    /** Perhaps applied. The connection can no longer be trusted. */
    UNKNOWN(Kind.UNKNOWN);

    /** A failure that Semel's own code has diagnosed. */
    static final class ClassifiedException extends SQLException {
        private final SqlFailure classification;

        private ClassifiedException(SqlFailure classification, String message) {
            super(message);
            this.classification = classification;
        }
    }

    private static final Pattern PASSWORD = Pattern.compile("(?i)(?<=password=|pwd=)\\S+|(?<=://)\\S+(?=@)");

    private final Kind kind;

    SqlFailure(Kind kind) {
        this.kind = kind;
    }

    public static SqlFailure of(DatabaseTraits dialect, Throwable failure) {
        if (failure instanceof ClassifiedException classified) {
            return classified.classification;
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

    /** Returns whether one of Semel's own checks found that the connection leads to the wrong server. */
    public static boolean isWrongServer(Throwable failure) {
        return failure instanceof ClassifiedException classified && classified.classification == WRONG_SERVER;
    }

    /** Returns whether a durability check has refused a connection. */
    public static boolean isFailedCheck(Throwable failure) {
        return failure instanceof ClassifiedException classified
                && (classified.classification == WRONG_SERVER || classified.classification == NOT_DURABLE);
    }

    /** Runs the part of an operation that follows a commit. Any failure of it counts as {@link #UNKNOWN}. */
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

    /** Returns an exception that {@link #of} classifies as this failure. */
    public SQLException exception(String message) {
        return new ClassifiedException(this, message);
    }

    /**
     * Returns an exception with a one-line message. Drivers quote URLs, so a cause that shows a password is left out.
     */
    public StoreException report(String what, Throwable cause) {
        boolean showsPassword = Causes.chain(cause)
                .anyMatch(link ->
                        PASSWORD.matcher(String.valueOf(link.getMessage())).find());
        String words = Objects.requireNonNullElse(cause.getMessage(), cause.toString());
        String line = PASSWORD.matcher(words.lines().findFirst().orElse("")).replaceAll("***");
        return new StoreException(kind, what + ": " + line, showsPassword ? null : cause);
    }
}
