package dev.semel.kafka;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** Waits with timeouts that are long enough for a loaded machine. */
final class Eventually {
    private Eventually() {}

    static ConditionFactory await() {
        return Awaitility.await()
                .dontCatchUncaughtExceptions()
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(40))
                .atMost(Duration.ofMinutes(2));
    }

    static void eventually(ThrowingRunnable assertion) {
        await().untilAsserted(assertion);
    }
}
