package dev.semel.kafka.internal.consumer;

import dev.semel.Verdict;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** Decides when a message that was not handled is tried again, and when it is given up. It suits any broker. */
final class RetryState {
    /** A wait, as for the store or another worker, is often short, and it uses no try. */
    private static final RetryPolicy WAITING =
            new RetryPolicy(Integer.MAX_VALUE, Duration.ofMillis(20), Duration.ofSeconds(2));

    private static final int WAITS_BEFORE_WARNING = 5;
    private static final int WAITS_BETWEEN_WARNINGS = 30;

    private final RetryPolicy policy;
    private final Logger log;
    private int failures;
    private int waits;
    private long dueAt = System.nanoTime();
    private @Nullable Throwable giveUpCause;

    RetryState(RetryPolicy policy, Logger log) {
        this.policy = policy;
        this.log = log;
    }

    /** Counts a try that failed or must wait. Returns true if it schedules another, and false if it gives up. */
    boolean scheduleRetry(Verdict.Kind verdict, Throwable cause, String messageName) {
        if (verdict == Verdict.Kind.WAIT) {
            if (++waits % WAITS_BETWEEN_WARNINGS == WAITS_BEFORE_WARNING) {
                log.warn("{} has to wait, and so do the messages behind it", messageName, cause);
            }
            pause(WAITING.pauseAfter(waits));
            return true;
        }
        if (verdict == Verdict.Kind.KEY_REUSED || ++failures >= policy.maxTries()) {
            giveUpCause = cause;
            return false;
        }
        log.warn("{} failed on try {} of {}", messageName, failures, policy.maxTries(), cause);
        pause(policy.pauseAfter(failures));
        return true;
    }

    void pause(Duration pause) {
        dueAt = System.nanoTime() + pause.toNanos();
    }

    /** If the message has had to wait, delays its next try by this many more pauses. */
    void extendWait(int pauses) {
        dueAt += waits == 0 ? 0 : WAITING.pauseAfter(waits).toNanos() * pauses;
    }

    long nanosUntilDue() {
        return Math.max(0, dueAt - System.nanoTime());
    }

    boolean hasFailed() {
        return failures > 0;
    }

    /** Returns why the message was given up, or null if it was not. */
    @Nullable
    Throwable giveUpCause() {
        return giveUpCause;
    }
}
