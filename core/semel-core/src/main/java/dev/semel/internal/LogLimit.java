package dev.semel.internal;

import java.util.concurrent.TimeUnit;

/** Limits how often a log line is written, so that requests or messages cannot fill the log. Thread-safe. */
public final class LogLimit {
    private static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final int maxLines;
    private long periodStart = System.nanoTime() - PERIOD_NANOS;
    private int lines;

    /** Allows {@code maxLines} in each period of ten seconds. A period starts with its first line. */
    public LogLimit(int maxLines) {
        this.maxLines = maxLines;
    }

    /** Returns whether one more line may be written. */
    public synchronized boolean allows() {
        long now = System.nanoTime();
        if (now - periodStart >= PERIOD_NANOS) {
            periodStart = now;
            lines = 0;
        }
        if (lines == maxLines) {
            return false;
        }
        lines++;
        return true;
    }
}
