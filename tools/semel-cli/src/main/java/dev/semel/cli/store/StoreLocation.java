package dev.semel.cli.store;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Where a store is. Its {@code toString} is fit to print. */
interface StoreLocation {
    /**
     * Connects. Unless {@code create} is set, a missing file or table is an error.
     *
     * @param timeout how long the engine waits for the store, or null for the default
     */
    OpenStore open(boolean create, @Nullable Duration timeout);
}
