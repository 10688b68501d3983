package dev.semel.jdbc.internal.dialect.postgresql;

import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Stops a store from using a former primary. Each promotion starts a timeline with a higher number, so a server on a
 * lower one than the store has seen lacks records. Numbers are compared within one cluster, since an upgrade resets
 * them.
 */
final class PostgresTimeline {
    /** The name of a file of the write-ahead log starts with its timeline. */
    private static final String CURRENT = "('x' || left(pg_walfile_name(pg_current_wal_lsn()), 8))::bit(32)::bigint";

    private static final String CLUSTER = "(SELECT system_identifier FROM pg_control_system())";

    /** Reading a setting that does not exist is the way to raise an error from a plain query. */
    private static final String REFUSAL = "semel.server_is_not_the_primary";

    /** Some hosted services deny these functions. The last choice sees no timelines, and still refuses a standby. */
    private static final List<Source> SOURCES =
            List.of(new Source(CLUSTER, CURRENT), new Source("0", CURRENT), new Source("0", "0"));

    private record Source(String cluster, String timeline) {
        String position() {
            return cluster + " || ' ' || " + timeline;
        }
    }

    private final Map<String, Long> newest = new HashMap<>();
    private volatile @Nullable Source source;
    private volatile String guard = "NULL";

    /**
     * Returns an expression that is null on the newest timeline, gives the position on a newer one, and otherwise
     * fails.
     */
    String guard() {
        return guard;
    }

    /** Checks a server that is not a standby. The first call also finds out what such a server will show. */
    void check(Connection connection) throws SQLException {
        Source known = source;
        for (Source candidate : known == null ? SOURCES : List.of(known)) {
            try {
                String position = Sql.one(connection, "SELECT " + candidate.position(), row -> row.getString(1));
                source = candidate;
                if (!advance(position)) {
                    throw SqlFailure.WRONG_SERVER.exception(
                            "the server is on an older timeline than this node has used, so it"
                                    + " is a former primary and lacks records. Stop it. If you went back to it on purpose,"
                                    + " restart this node");
                }
                return;
            } catch (SQLException e) {
                if (known != null || !PostgresDialect.isDenial(e)) {
                    throw e;
                }
            }
        }
    }

    /** Records a position, and returns whether its timeline is the newest. */
    boolean advance(@Nullable String position) {
        if (position == null) {
            return true;
        }
        String[] parts = position.split(" ", 2);
        long timeline = Long.parseLong(parts[1]);
        synchronized (this) {
            if (newest.merge(parts[0], timeline, Math::max) != timeline) {
                return false;
            }
            Source from = Objects.requireNonNull(source);
            guard = """
                    CASE CASE WHEN pg_is_in_recovery() THEN -1 ELSE btint8cmp(%s, %s) END
                         WHEN 0 THEN NULL WHEN 1 THEN %s ELSE current_setting('%s') END""".formatted(from.timeline(), timeline, from.position(), REFUSAL);
            return true;
        }
    }

    /** Replaces a failure of the guard with a clear error, and returns any other failure unchanged. */
    static SQLException explain(SQLException failure) {
        boolean refused = "42704".equals(failure.getSQLState())
                && String.valueOf(failure.getMessage()).contains(REFUSAL);
        return refused
                ? SqlFailure.WRONG_SERVER.exception(
                        "the server is a read-only standby, or a former primary on an older timeline")
                : failure;
    }
}
