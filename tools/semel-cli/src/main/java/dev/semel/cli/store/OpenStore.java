package dev.semel.cli.store;

import dev.semel.store.Store;

/** A store, and the action that closes the connection pool that was opened for it. */
public record OpenStore(Store store, Runnable closePool) implements AutoCloseable {
    OpenStore(Store store) {
        this(store, () -> {});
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
