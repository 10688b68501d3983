package dev.semel.gateway.internal.request;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Counts the work that a shutdown waits for. Thread-safe. */
public final class InFlightCounter {
    private int inside;
    private boolean shut;

    /** Counts one more, unless the gate is shut. */
    public synchronized boolean tryEnter() {
        if (!shut) {
            inside++;
        }
        return !shut;
    }

    public synchronized void leave() {
        if (--inside == 0) {
            notifyAll();
        }
    }

    public synchronized void shut() {
        shut = true;
    }

    /**
     * Waits until nothing is inside, or for the limit, and returns how much is left. An interrupt is kept for later:
     * giving up would put requests in doubt.
     */
    public synchronized int awaitEmpty(Duration limit) {
        boolean interrupted = false;
        long deadline = System.nanoTime() + limit.toNanos();
        for (long left = limit.toNanos(); inside > 0 && left > 0; left = deadline - System.nanoTime()) {
            try {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return inside;
    }
}
