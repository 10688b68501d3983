package dev.semel.torture.harness;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Waits for a condition, with a timeout. */
public final class Polling {

    private Polling() {}

    /** Returns whether the condition came true in time. */
    public static boolean until(Duration timeout, BooleanSupplier condition) throws InterruptedException {
        long end = System.nanoTime() + timeout.toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - end > 0) {
                return false;
            }
            Thread.sleep(50);
        }
        return true;
    }
}
