package dev.semel.jdbc.internal.outbox;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Tells this process's relays when to read the table.
 *
 * <p>JDBC does not report when a caller commits. So after a message is added, a relay reads repeatedly, and each pause
 * is a third of the time since the addition. A commit 6 ms after its message is seen within 2 ms, and a transaction
 * that stays open costs few reads.
 */
final class OutboxSignal {
    private static final long MIN_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private long wakeUps;
    private long blockedRowChanges;
    private long addedAt = System.nanoTime() - TimeUnit.DAYS.toNanos(1);

    /** Reports that a message was added, so a commit should follow. */
    synchronized void messageAdded() {
        addedAt = System.nanoTime();
        notifyAll();
    }

    /** Ends the wait of every relay. */
    synchronized void wake() {
        wakeUps++;
        notifyAll();
    }

    /** Reports that a blocked message was made due or dropped. */
    synchronized void blockedRowChanged() {
        blockedRowChanges++;
        wake();
    }

    synchronized long wakeUps() {
        return wakeUps;
    }

    synchronized long blockedRowChanges() {
        return blockedRowChanges;
    }

    /** Waits until it is time to read again. Returns at once if {@link #wakeUps} has changed since it was seen. */
    synchronized void await(long wakeUpsSeen, Duration timeout) throws InterruptedException {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (wakeUps == wakeUpsSeen) {
            long now = System.nanoTime();
            long left = Math.min(deadline - now, Math.max(MIN_PAUSE_NANOS, (now - addedAt) / 3));
            if (left <= 0) {
                return;
            }
            deadline = now + left;
            TimeUnit.NANOSECONDS.timedWait(this, left);
        }
    }
}
