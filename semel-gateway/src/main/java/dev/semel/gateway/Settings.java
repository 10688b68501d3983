package dev.semel.gateway;

import dev.semel.http.HttpRules;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** What {@link Gateway.Builder} collected and checked, and the limits that follow from it. */
record Settings(
        String host,
        int port,
        Origin upstream,
        @Nullable Origin resolver,
        @Nullable TrustManagerFactory trust,
        boolean preserveHost,
        HttpRules rules,
        Duration duplicateWait,
        Duration upstreamTimeout,
        Duration settle,
        Duration clientTimeout,
        Duration keepAlive,
        Duration drainTimeout,
        int maxConnections) {

    private static final Duration LONGEST_CONNECT = Duration.ofSeconds(10);
    private static final Duration LONGEST_INQUIRY = Duration.ofSeconds(20);
    private static final Duration STORE_ALLOWANCE = Duration.ofSeconds(30);
    private static final Duration QUIET_STREAM = Duration.ofMinutes(10);

    Duration connectTimeout() {
        return Collections.min(List.of(upstreamTimeout, LONGEST_CONNECT));
    }

    Duration resolverTimeout() {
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

    /** After this long without a byte either way a connection is cut, even one that cannot finish closing. */
    int silenceSeconds() {
        return (int) Collections.max(List.of(QUIET_STREAM, longestCall(), clientTimeout, keepAlive))
                .toSeconds();
    }
}
