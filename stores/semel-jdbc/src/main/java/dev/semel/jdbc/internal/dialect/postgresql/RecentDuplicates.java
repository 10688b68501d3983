package dev.semel.jdbc.internal.dialect.postgresql;

import java.util.concurrent.TimeUnit;

/**
 * Remembers whether a store's batches have lately met a key that was taken. A batch that expects none is cheaper, but if
 * it is wrong, it starts over and leaves an error in the server's log. This keeps that rare. Thread-safe.
 */
final class RecentDuplicates {
    private static final long MEMORY_NANOS = TimeUnit.MINUTES.toNanos(1);

    private volatile long lastMetAt = System.nanoTime() - MEMORY_NANOS;

    void note() {
        lastMetAt = System.nanoTime();
    }

    boolean any() {
        return System.nanoTime() - lastMetAt < MEMORY_NANOS;
    }
}
