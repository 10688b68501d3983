package dev.semel.torture.node;

import java.time.Duration;

/**
 * The nodes' settings, from which the lengths of faults are derived. They are short, so that many leases run out in one
 * run.
 */
public final class Timing {
    public static final Duration LEASE = Duration.ofSeconds(1);
    public static final Duration SETTLE = Duration.ofSeconds(3);
    public static final Duration STORE_TIMEOUT = Duration.ofSeconds(1);

    /** Longer than the lease, so that slow work depends on renewals. */
    public static final Duration BANK_TIMEOUT = Duration.ofMillis(1_500);

    /** The pauses between attempts at durable work. */
    public static final Duration FIRST_PAUSE = Duration.ofMillis(50);

    public static final Duration MAX_PAUSE = Duration.ofSeconds(1);

    private Timing() {}
}
