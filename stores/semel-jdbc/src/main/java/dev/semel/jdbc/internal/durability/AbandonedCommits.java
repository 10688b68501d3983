package dev.semel.jdbc.internal.durability;

import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Refuses operations while a commit that timed out still waits for a synchronous replica.
 *
 * <p>Such a commit is invisible until the replica returns, and then takes effect. A read in between would wrongly tell
 * the engine that its claim was not stored, and each further write would leave another session waiting. Cancelling the
 * wait would be worse: it makes a write visible that no replica has.
 */
public final class AbandonedCommits {
    private static final long NONE = Long.MIN_VALUE;

    private final String countWaiting;
    private final AtomicLong lastAt = new AtomicLong(NONE);

    /** The query counts the user's sessions that have waited for a replica for at least the given milliseconds. */
    public AbandonedCommits(String countWaiting) {
        this.countWaiting = countWaiting;
    }

    public void add() {
        lastAt.set(System.nanoTime());
    }

    /** Queries the server only if a commit has been abandoned since the last check that passed. */
    public void checkNoneWaits(Connection connection) throws SQLException {
        long since = lastAt.get();
        if (since == NONE) {
            return;
        }
        long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - since);
        if (Sql.one(connection, countWaiting, row -> row.getLong(1), millis) > 0) {
            throw SqlFailure.NOT_DURABLE.exception(
                    "an earlier commit is still waiting for a synchronous replica. Bring the replica"
                            + " back, or tell the server to stop waiting for it");
        }
        lastAt.compareAndSet(since, NONE);
    }
}
