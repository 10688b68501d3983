package dev.semel.internal.record;

import java.security.SecureRandom;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * Draws owner tokens and stamps. They need to differ, not to be secret: each is a counter from a random start,
 * scrambled by a one-to-one mix.
 *
 * <p>Processes that are restored from one snapshot have the same counter. So a start is used only while the time of day
 * is within {@value #SEED_LIFE_MILLIS} ms of its drawing, which no restore is.
 */
public final class Tokens {
    private static final long SEED_LIFE_MILLIS = 100;
    private static final Tokens SHARED = new Tokens(InstantSource.system(), new SecureRandom()::nextLong);

    private record Counter(long seededAt, AtomicLong value) {}

    private final InstantSource clock;
    private final LongSupplier seeds;
    private volatile Counter counter;

    Tokens(InstantSource clock, LongSupplier seeds) {
        this.clock = clock;
        this.seeds = seeds;
        this.counter = new Counter(clock.millis(), new AtomicLong(seeds.getAsLong()));
    }

    /** A token, never 0. */
    public static long next() {
        return SHARED.draw();
    }

    long draw() {
        Counter current = counter;
        long now = clock.millis();
        if (Math.abs(now - current.seededAt()) >= SEED_LIFE_MILLIS) {
            current = new Counter(now, new AtomicLong(seeds.getAsLong()));
            counter = current;
        }
        long token = current.value().incrementAndGet() * 0x9E3779B97F4A7C15L;
        return token == 0 ? draw() : token;
    }
}
