package dev.semel.cli.store;

import java.time.Duration;
import java.util.Optional;

/** Where a store is. Its {@code toString} holds no password. */
interface StoreLocation {
    /**
     * Connects. Unless {@code create} is set, a missing file or table is an error.
     *
     * @param timeout how long the engine waits for the store, or empty for the default
     */
    OpenStore open(boolean create, Optional<Duration> timeout);
}
