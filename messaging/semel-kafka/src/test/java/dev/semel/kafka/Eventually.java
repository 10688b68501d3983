package dev.semel.kafka;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** Waits that a loaded machine cannot fail. */
final class Eventually {
    private Eventually() {}

    static ConditionFactory patiently() {
        return Awaitility.await()
                .dontCatchUncaughtExceptions()
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(40))
                .atMost(Duration.ofMinutes(2));
    }

    static void eventually(ThrowingRunnable assertion) {
        patiently().untilAsserted(assertion);
    }
}
