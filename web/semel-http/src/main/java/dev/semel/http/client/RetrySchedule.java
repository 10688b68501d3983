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
            Duration timeout = shorter(request.timeout().orElse(tryTimeout), left());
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
