package dev.semel.id;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;

/** A clock that stands still until a test moves it. */
final class TestClock implements InstantSource {

    static final Instant START = Instant.parse("2026-03-01T12:00:00Z");

    private final AtomicLong millis = new AtomicLong(START.toEpochMilli());

    static TestClock at(Instant time) {
        TestClock clock = new TestClock();
        clock.set(time);
        return clock;
    }

    void set(Instant time) {
        millis.set(time.toEpochMilli());
    }

    void move(long byMillis) {
        millis.addAndGet(byMillis);
    }

    void move(Duration by) {
        move(by.toMillis());
    }

    @Override
    public long millis() {
        return millis.get();
    }

    @Override
    public Instant instant() {
        return Instant.ofEpochMilli(millis());
    }
}
