package dev.semel.http.internal.control;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;

/**
 * Limits how many keys one node cancels for callers whom nobody has authenticated. The service refuses such a caller's
 * request, which leaves no record, but it never sees a cancellation, which leaves one. So beyond a reserve, and one a
 * second, a node stores a cancellation only for each response that it has stored. Thread-safe.
 */
public final class CancelAllowance {
    private static final int RESERVE = 10_000;
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    private final int reserve;
    private final LongSupplier nanoTime;
    private final AtomicInteger left;
    private long refilledAt;

    public CancelAllowance() {
        this(RESERVE, System::nanoTime);
    }

    CancelAllowance(int reserve, LongSupplier nanoTime) {
        this.reserve = reserve;
        this.nanoTime = nanoTime;
        this.left = new AtomicInteger(reserve);
        this.refilledAt = nanoTime.getAsLong();
    }

    /** Allows one more cancellation: a response was stored, or a cancellation stored nothing. */
    public void addOne() {
        add(1);
    }

    synchronized boolean tryTake() {
        long seconds = (nanoTime.getAsLong() - refilledAt) / SECOND;
        refilledAt += seconds * SECOND;
        add(seconds);
        return left.getAndUpdate(count -> Math.max(0, count - 1)) > 0;
    }

    /** Reads first, because every request calls this and the allowance is nearly always full. */
    private void add(long more) {
        if (left.get() < reserve) {
            left.updateAndGet(count -> (int) Math.min(reserve, count + more));
        }
    }
}
