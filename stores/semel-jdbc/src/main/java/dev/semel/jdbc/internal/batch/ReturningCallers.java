package dev.semel.jdbc.internal.batch;

import java.util.concurrent.TimeUnit;

/**
 * Decides whether a batch waits a moment for the callers that the last one answered.
 *
 * <p>A caller often sends again at once: its next step, or the claim of its next message. It would just miss the next
 * batch, so that callers form two groups that take turns, and each request takes two trips' time. A wait of up to half a
 * trip joins the groups. While such waits do not pay, they are tried less and less often.
 */
final class ReturningCallers {
    static final long MAX_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    static final int MAX_SKIPS = 64;

    private volatile int expected;
    private volatile long waitNanos;
    private volatile long waitUntil = System.nanoTime();

    // Only the worker's thread uses these.
    private int skipsLeft;
    private int lastSkips;

    /** Returns whether the last batch had one request at most, and none was waiting behind it. */
    boolean hasNoCompany() {
        return expected <= 1;
    }

    /** Notes a batch that is about to be answered. {@code callers} counts its requests and those that are waiting. */
    void expect(int callers, long tripNanos) {
        expected = Math.min(callers, RequestBatch.MAX_REQUESTS);
        waitNanos = Math.min(tripNanos / 2, MAX_WAIT_NANOS);
    }

    /** Notes that the batch's callers have their answers. */
    void answered(long now) {
        waitUntil = now + waitNanos;
    }

    /** Returns how long to wait for the queue to grow from this size to {@link #expected}, or 0 not to wait. */
    long nanosToWait(int waiting, long now) {
        long left = waitUntil - now;
        if (waiting >= expected || left <= 0) {
            return 0;
        }
        if (skipsLeft > 0) {
            skipsLeft--;
            return 0;
        }
        return left;
    }

    int expected() {
        return expected;
    }

    /** Notes how the queue grew in a wait. The wait paid if half of the missing callers came. */
    void waited(int before, int after) {
        boolean paid = 2 * (after - before) >= expected - before;
        lastSkips = paid ? 0 : Math.min(2 * lastSkips + 1, MAX_SKIPS);
        skipsLeft = lastSkips;
    }
}
