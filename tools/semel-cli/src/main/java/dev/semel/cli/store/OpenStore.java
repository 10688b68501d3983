package dev.semel.cli.store;

import dev.semel.store.Store;

/** A store together with the connection pool that was opened for it, if one was. */
public final class OpenStore implements AutoCloseable {
    private final Store store;
    private final Runnable closePool;

    OpenStore(Store store) {
        this(store, () -> {});
    }

    OpenStore(Store store, Runnable closePool) {
        this.store = store;
        this.closePool = closePool;
    }

    /** The store, which {@link #close()} closes. */
    public Store store() {
        return store;
    }

    @Override
    public void close() {
        try {
            store.close();
        } finally {
            closePool.run();
        }
    }
}
