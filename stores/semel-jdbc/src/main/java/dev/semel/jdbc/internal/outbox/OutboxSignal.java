package dev.semel.jdbc.internal.outbox;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Tells this process's relays when to look at the table.
 *
 * <p>JDBC does not say when a caller commits, only that it has added a message. So after an addition a relay looks
 * again and again, each time after a third of the time that has passed since. A commit that follows its message by 6 ms
 * is seen within 2 ms, and a transaction that stays open costs few reads.
 */
final class OutboxSignal {
    private static final long SHORTEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(2);

    private long rings;
    private long repairs;
    private long addedAt = System.nanoTime() - TimeUnit.DAYS.toNanos(1);

    /** A message has been added, and its commit should follow. */
    synchronized void added() {
        addedAt = System.nanoTime();
        notifyAll();
    }

    /** There is something to do now. */
    synchronized void ring() {
        rings++;
        notifyAll();
    }

    /** A blocked message is due, or gone. */
    synchronized void repaired() {
        repairs++;
        ring();
    }

    synchronized long rings() {
        return rings;
    }

    synchronized long repairs() {
        return repairs;
    }

    /** Waits until it is time to look again, unless the bell has rung since {@link #rings} gave {@code heard}. */
    synchronized void await(long heard, Duration longest) throws InterruptedException {
        long deadline = System.nanoTime() + longest.toNanos();
        while (rings == heard) {
            long now = System.nanoTime();
            long left = Math.min(deadline - now, Math.max(SHORTEST_PAUSE, (now - addedAt) / 3));
            if (left <= 0) {
                return;
            }
            deadline = now + left;
            TimeUnit.NANOSECONDS.timedWait(this, left);
        }
    }
}
