package dev.semel.jdbc.internal.dialect.postgresql;

import java.time.Duration;

/**
 * Remembers whether a store's batches have lately met a key that was taken. A batch that expects none is cheaper, but if
 * it is wrong, it starts over and leaves an error in the server's log. This keeps that rare. Thread-safe.
 */
final class RecentDuplicates {
    private final long memoryNanos;
    private volatile long lastMetAt;

    RecentDuplicates(Duration memory) {
        memoryNanos = memory.toNanos();
        lastMetAt = System.nanoTime() - memoryNanos;
    }

    void note() {
        lastMetAt = System.nanoTime();
    }

    boolean any() {
        return System.nanoTime() - lastMetAt < memoryNanos;
    }
}
