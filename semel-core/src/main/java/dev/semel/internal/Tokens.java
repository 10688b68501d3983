package dev.semel.internal;

import java.security.SecureRandom;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Draws owner tokens and stamps. They need to differ, not to be secret: a counter from a random start, scrambled by a
 * one-to-one mix, never repeats in a process, and two processes draw the same token with a chance of 2^-64.
 */
public final class Tokens {
    private static final AtomicLong COUNTER = new AtomicLong(new SecureRandom().nextLong());

    private Tokens() {}

    /** A token, never 0. */
    public static long next() {
        long token = COUNTER.incrementAndGet() * 0x9E3779B97F4A7C15L;
        return token == 0 ? next() : token;
    }
}
