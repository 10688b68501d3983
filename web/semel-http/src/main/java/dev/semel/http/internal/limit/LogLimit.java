package dev.semel.http.internal.limit;

import java.util.concurrent.TimeUnit;

/** Limits a log line that any client can cause to five in ten seconds. Thread-safe. */
public final class LogLimit {
    private static final int MAX_LINES = 5;
    private static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(10);

    private long periodStart = System.nanoTime();
    private int lines;

    /** Returns whether one more line may be written. */
    public synchronized boolean allows() {
        long now = System.nanoTime();
        if (now - periodStart >= PERIOD_NANOS) {
            periodStart = now;
            lines = 0;
        }
        if (lines == MAX_LINES) {
            return false;
        }
        lines++;
        return true;
    }
}
