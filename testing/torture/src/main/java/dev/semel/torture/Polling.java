package dev.semel.torture;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Bounded waits. */
final class Polling {

    private Polling() {}

    /** Tells whether the condition came true in time. */
    static boolean until(Duration longest, BooleanSupplier condition) throws InterruptedException {
        long end = System.nanoTime() + longest.toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - end > 0) {
                return false;
            }
            Thread.sleep(50);
        }
        return true;
    }
}
