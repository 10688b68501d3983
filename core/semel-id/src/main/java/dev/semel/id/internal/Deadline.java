package dev.semel.id.internal;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** The end of a wait, on the monotonic clock. Setting the system's date does not move it. */
public record Deadline(long nanoTime) {
    public static Deadline after(Duration wait) {
        return new Deadline(System.nanoTime() + wait.toNanos());
    }

    public long nanosLeft() {
        return nanoTime - System.nanoTime();
    }

    public boolean hasPassed() {
        return nanosLeft() <= 0;
    }

    /** Sleeps for up to {@code pause}, and not past the deadline. */
    public void pause(Duration pause) {
        LockSupport.parkNanos(Math.min(pause.toNanos(), nanosLeft()));
        if (Thread.currentThread().isInterrupted()) {
            throw IdErrors.interrupted();
        }
    }
}
