package dev.semel.jdbc.internal.sql;

import dev.semel.internal.Causes;
import dev.semel.jdbc.Dialect;
import dev.semel.jdbc.internal.durability.Durability;
import dev.semel.store.StoreException;
import dev.semel.store.StoreException.Kind;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientConnectionException;
import java.util.Objects;
import java.util.Set;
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
    UNFIT(Kind.NOT_APPLIED),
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

    /** The classes of SQLSTATE in which a server rejects a statement: bad data, constraints, rights and the like. */
    private static final Set<String> REJECTIONS = Set.of("0A", "22", "23", "3D", "3F", "42", "44", "45", "P0");

    // Other states of their class are how a driver says that it has reconnected.
    private static final String READ_ONLY = "25006";
    private static final String ALREADY_FAILED = "25P02";

    private static final Pattern PASSWORD = Pattern.compile("(?i)(?<=password=|pwd=)\\S+|(?<=://)\\S+(?=@)");

    private final Kind kind;

    SqlFailure(Kind kind) {
        this.kind = kind;
    }

    public static SqlFailure of(Dialect dialect, Throwable failure) {
        if (failure instanceof Diagnosed diagnosed) {
            return diagnosed.fault;
        }
        if (!(failure instanceof SQLException e) || isAboutTheConnection(e)) {
            return UNKNOWN;
        }
        String state = Objects.requireNonNullElse(e.getSQLState(), "");
        return switch (dialect) {
            case SQLITE -> ofSqlite(e);
            case POSTGRESQL -> ofPostgres(state);
            case MYSQL, MARIADB -> ofMysql(e.getErrorCode(), state);
            case H2 -> ofH2(e.getErrorCode(), state);
        };
    }

    /** MariaDB's driver gives such a type to many errors that the server sent, but those have the server's code. */
    private static boolean isAboutTheConnection(SQLException e) {
        return e.getErrorCode() <= 0
                && (e instanceof SQLTransientConnectionException
                        || e instanceof SQLNonTransientConnectionException
                        || e instanceof SQLRecoverableException);
    }

    private static SqlFailure ofSqlite(SQLException e) {
        return switch (e.getErrorCode() & 0xff) {
            case 5, 6 -> RACED; // BUSY, LOCKED
            case 13, 18 -> NO_ROOM; // FULL, TOOBIG
            case 19 -> String.valueOf(e.getMessage()).contains("UNIQUE") ? RACED : REFUSED; // CONSTRAINT
            case 1, 3, 8 -> REFUSED; // ERROR, PERM, READONLY
            default -> UNKNOWN;
        };
    }

    private static SqlFailure ofPostgres(String state) {
        return switch (state) {
            case "23505", "40001", "40P01" -> RACED; // duplicate key, serialization failure, deadlock
            case "55P03", "53200" -> BLOCKED; // lock time-out, lock table full
            case "53100", "54000" -> NO_ROOM; // disk full, value too large
            default -> ofState(state);
        };
    }

    private static SqlFailure ofMysql(int code, String state) {
        return switch (code) {
            case 1020, 1062, 1213 -> RACED; // changed since the snapshot, duplicate key, deadlock
            case 1205 -> BLOCKED; // lock time-out
            case 1114, 1118, 1153, 1301 -> NO_ROOM; // table full, row too large, twice max_allowed_packet
            case 1290, 1836 -> WRONG_SERVER; // read-only
            case 1665, 3819 -> REFUSED; // binlog_format, check constraint
            default -> ofState(state);
        };
    }

    private static SqlFailure ofH2(int code, String state) {
        return switch (code) {
            case 23505, 40001 -> RACED; // duplicate key, deadlock
            case 50200, 90131 -> BLOCKED; // lock time-out, concurrent update
            case 22001 -> NO_ROOM; // value too long
            case 90096, 90097 -> REFUSED; // no rights, read-only
            default -> ofState(state);
        };
    }

    private static SqlFailure ofState(String state) {
        boolean rejected = state.length() == 5 && REJECTIONS.contains(state.substring(0, 2));
        if (state.equals(READ_ONLY)) {
            return WRONG_SERVER;
        }
        return rejected || state.equals(ALREADY_FAILED) ? REFUSED : UNKNOWN;
    }

    /** Whether a server answered a query about itself with an error, rather than went away or shut down. */
    public static boolean isDenial(SQLException e) {
        String state = Objects.requireNonNullElse(e.getSQLState(), "08");
        return !isAboutTheConnection(e) && Stream.of("08", "53", "57", "70").noneMatch(state::startsWith);
    }

    /** Whether this is how Semel's own check says that the connection leads to the wrong server. */
    public static boolean isWrongServer(Throwable failure) {
        return failure instanceof Diagnosed diagnosed && diagnosed.fault == WRONG_SERVER;
    }

    /** Whether one of {@link Durability}'s checks has refused a connection. */
    public static boolean isFailedCheck(Throwable failure) {
        return failure instanceof Diagnosed diagnosed && (diagnosed.fault == WRONG_SERVER || diagnosed.fault == UNFIT);
    }

    /** Runs the part of an operation that follows a committed write, so that no failure of it reads as a refusal. */
    public static <T> T afterWrite(Connection connection, Sql.Work<T> work) throws SQLException {
        try {
            return work.run(connection);
        } catch (SQLException e) {
            SQLException unknown = UNKNOWN.because(String.valueOf(e.getMessage()));
            unknown.initCause(e);
            throw unknown;
        }
    }

    /** An exception that {@link #of} reads as this fault. */
    public SQLException because(String message) {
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
