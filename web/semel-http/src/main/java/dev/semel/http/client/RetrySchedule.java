package dev.semel.http.client;

import dev.semel.internal.BackOff;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** When a call may try, for how long, and when it must stop. */
record RetrySchedule(
        Duration deadline, Duration tryTimeout, int maxTries, Duration firstPause, Duration maxPause, TimeSource time) {
    Run begin() {
        return new Run();
    }

    /** Returns the schedule for cancelling. One lost request takes at most a third of its time. */
    RetrySchedule forCancelling(Duration limit) {
        return new RetrySchedule(
                limit,
                shorter(tryTimeout, limit.dividedBy(3)),
                maxTries,
                firstPause,
                shorter(maxPause, limit.dividedBy(5)),
                time);
    }

    private static Duration shorter(Duration a, Duration b) {
        return a.compareTo(b) < 0 ? a : b;
    }

    /** The schedule of one call, from its start. */
    final class Run {
        private final long start = time.nanoTime();
        private int pauses;

        int maxTries() {
            return maxTries;
        }

        Duration timeout(HttpRequest request) {
            return atMost(request.timeout().orElse(tryTimeout));
        }

        /** Returns the try timeout, whatever a request asks for. */
        Duration timeout() {
            return atMost(tryTimeout);
        }

        private Duration atMost(Duration wanted) {
            Duration timeout = shorter(wanted, left());
            return timeout.isNegative() || timeout.isZero() ? Duration.ofNanos(1) : timeout;
        }

        /** Pauses before the next round. Returns false at once if there would be no time for that round. */
        boolean pause(Duration retryAfter) throws InterruptedException {
            Duration backOff = BackOff.doubled(firstPause, maxPause, pauses++);
            Duration pause = retryAfter.plus(BackOff.withJitter(backOff, ThreadLocalRandom.current()));
            if (!leavesTimeForATry(pause)) {
                return false;
            }
            time.sleep(pause);
            return !left().isNegative();
        }

        boolean hasTimeForATry() {
            return leavesTimeForATry(Duration.ZERO);
        }

        /** Returns false close to the deadline, where a try would be cut off and turn a failure into unknown. */
        private boolean leavesTimeForATry(Duration pause) {
            return left().minus(pause).compareTo(shorter(tryTimeout, deadline.dividedBy(10))) >= 0;
        }

        private Duration left() {
            return deadline.minusNanos(time.nanoTime() - start);
        }
    }
}
