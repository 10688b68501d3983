package dev.semel.internal.runtime;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Counts and limits the leased calls of one Semel, and waits for them when it closes. Writes that outlive their call
 * count too, so an outage cannot pile up more of them than this node can finish.
 */
public final class InFlight {
    private final int limit;
    private final AtomicInteger count = new AtomicInteger();
    private final Semaphore lateClaimWatches;
    private volatile boolean closing;
    private volatile boolean closed;
    private volatile boolean durableWorkPaused;

    public InFlight(int limit) {
        this.limit = limit;
        this.lateClaimWatches = new Semaphore(limit);
    }

    public int limit() {
        return limit;
    }

    /** Counts a call in, unless the limit is reached. */
    public boolean tryEnter() {
        if (count.incrementAndGet() <= limit) {
            return true;
        }
        leave();
        return false;
    }

    /** Counts in a write that must be made whatever the limit. */
    public void enter() {
        count.incrementAndGet();
    }

    /** Counts a call or a write out. */
    public void leave() {
        count.decrementAndGet();
    }

    /** Returns the permits to watch for claims that may yet arrive. A watch does not count against new calls. */
    public Semaphore lateClaimWatches() {
        return lateClaimWatches;
    }

    /** Returns whether new calls are refused. */
    public boolean isClosing() {
        return closing;
    }

    public void setDurableWorkPaused(boolean paused) {
        durableWorkPaused = paused;
    }

    /** Returns whether durable work in the background must start no attempt and no step. */
    public boolean stopsDurableWork() {
        return closing || durableWorkPaused;
    }

    /** Returns whether writes that fail are given up. */
    public boolean isClosed() {
        return closed;
    }

    /** Refuses new calls, waits up to {@code grace} for calls and writes to end, and returns how many are left. */
    public int close(Scheduler scheduler, Duration grace) {
        closing = true;
        new Polling(scheduler, grace).waitWhile(() -> !closed && count.get() > 0);
        closed = true;
        return count.get();
    }
}
