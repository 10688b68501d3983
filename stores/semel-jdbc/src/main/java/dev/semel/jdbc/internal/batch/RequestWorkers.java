package dev.semel.jdbc.internal.batch;

import org.jspecify.annotations.Nullable;

/**
 * A store's lanes. One carries all writes. A SQLite file that the store opened is read on another, since its
 * write-ahead log lets reads pass a commit. With a server and a pool of more than one, large results travel on another,
 * so that a slow link holds up no small ones; that lane has a connection only while it has work.
 */
public final class RequestWorkers {
    public final RequestWorker writer;
    public final RequestWorker reader;
    private final @Nullable RequestWorker large;

    public RequestWorkers(
            SessionFactory connector, WorkerConnection.Terms terms, boolean ownsFile, boolean poolHasSpare) {
        writer = new RequestWorker("semel-jdbc", connector, terms);
        reader = ownsFile ? new RequestWorker("semel-jdbc-reader", connector, terms) : writer;
        large = poolHasSpare && !connector.dialect().isEmbedded()
                ? new RequestWorker("semel-jdbc-large", connector, WorkerConnection.Terms.BRIEF)
                : null;
        if (large != null) {
            writer.sendLargeTo(large);
        }
        if (terms.keeps()) {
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
