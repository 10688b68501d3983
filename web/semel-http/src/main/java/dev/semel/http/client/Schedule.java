package dev.semel.http.client;

import java.net.http.HttpRequest;
import java.time.Duration;

/** When a call may try, for how long, and when it must stop. */
record Schedule(Duration deadline, Duration tryTimeout, int maxTries, Backoff backoff, TimeSource time) {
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
            Duration pause = retryAfter.plus(backoff.pause(pauses++));
            if (!leavesTimeForATry(pause)) {
                return false;
            }
            time.sleep(pause);
            return !left().isNegative();
        }

        boolean hasTimeForATry() {
            return leavesTimeForATry(Duration.ZERO);
        }

        /** A try that starts just before the deadline is bound to be cut off, and would turn a failure into unknown. */
        private boolean leavesTimeForATry(Duration pause) {
            return left().minus(pause).compareTo(shorter(tryTimeout, deadline.dividedBy(10))) >= 0;
        }

        private Duration left() {
            return deadline.minusNanos(time.nanoTime() - start);
        }
    }
}
