package dev.semel.gateway.internal.config;

import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** A route's durations, and the limits that follow from them. */
public record RouteTimeouts(Duration retention, Duration duplicateWait, Duration upstreamTimeout, Duration settle) {
    public static final Duration LONGEST_CONNECT = Duration.ofSeconds(10);

    private static final Duration LONGEST_INQUIRY = Duration.ofSeconds(20);
    private static final Duration STORE_ALLOWANCE = Duration.ofSeconds(30);

    public Duration connectTimeout() {
        return Collections.min(List.of(upstreamTimeout, LONGEST_CONNECT));
    }

    public Duration resolverTimeout() {
        return Collections.min(List.of(upstreamTimeout, LONGEST_INQUIRY));
    }

    /** How long a protected request can take from its claim until its record is settled. */
    Duration longestCall() {
        return duplicateWait
                .plus(resolverTimeout())
                .plus(connectTimeout().multipliedBy(2))
                .plus(upstreamTimeout)
                .plus(settle)
                .plus(STORE_ALLOWANCE);
    }
}
