package dev.semel.http.client;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Elapsed time and pauses, so that tests can skip the pauses. */
interface TimeSource {
    TimeSource SYSTEM = new TimeSource() {
        @Override
        public long nanoTime() {
            return System.nanoTime();
        }

        @Override
        public void sleep(Duration duration) throws InterruptedException {
            TimeUnit.NANOSECONDS.sleep(duration.toNanos());
        }
    };

    long nanoTime();

    void sleep(Duration duration) throws InterruptedException;
}
