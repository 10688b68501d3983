package dev.semel.gateway.internal.request;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Counts the work that a shutdown waits for. Thread-safe. */
public final class InFlightCounter {
    private int count;
    private boolean closed;

    /** Counts one more and returns true, unless the counter is closed. */
    public synchronized boolean tryEnter() {
        if (!closed) {
            count++;
        }
        return !closed;
    }

    public synchronized void leave() {
        if (--count == 0) {
            notifyAll();
        }
    }

    public synchronized void close() {
        closed = true;
    }

    /**
     * Waits until the count is zero, or for the limit, and returns the count. An interrupt does not end the wait,
     * because that would put requests in doubt. The interrupt flag is set again afterwards.
     */
    public synchronized int awaitEmpty(Duration limit) {
        boolean interrupted = false;
        long deadline = System.nanoTime() + limit.toNanos();
        for (long left = limit.toNanos(); count > 0 && left > 0; left = deadline - System.nanoTime()) {
            try {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return count;
    }
}
