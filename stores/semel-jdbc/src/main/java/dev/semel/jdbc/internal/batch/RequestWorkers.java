package dev.semel.jdbc.internal.batch;

import org.jspecify.annotations.Nullable;

/**
 * A store's workers. One sends all writes. A database file that the store opened itself is read by a second worker, so
 * that reads do not wait for commits. With a server and a pool of several connections, another worker handles large
 * results, so that they do not delay small ones on a slow network. That worker has a connection only while it has work.
 */
public final class RequestWorkers {
    public final RequestWorker writer;
    public final RequestWorker reader;
    private final @Nullable RequestWorker large;

    public RequestWorkers(
            SessionFactory sessions, WorkerConnection.HoldPolicy holdPolicy, boolean ownsFile, boolean poolHasSpare) {
        writer = new RequestWorker("semel-jdbc", sessions, holdPolicy);
        reader = ownsFile ? new RequestWorker("semel-jdbc-reader", sessions, holdPolicy) : writer;
        large = poolHasSpare && !sessions.dialect().isEmbedded()
                ? new RequestWorker("semel-jdbc-large", sessions, WorkerConnection.HoldPolicy.BRIEF)
                : null;
        if (large != null) {
            writer.sendLargeTo(large);
        }
        if (holdPolicy.alwaysHolds()) {
            writer.awaitConnection();
        }
    }

    public void close() {
        reader.close();
        writer.close();
        if (large != null) {
            large.close();
        }
    }
}
