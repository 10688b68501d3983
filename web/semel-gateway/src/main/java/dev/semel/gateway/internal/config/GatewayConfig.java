package dev.semel.gateway.internal.config;

import dev.semel.gateway.Gateway;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * What {@link Gateway.Builder} collected and checked, and the limits that follow from it.
 *
 * @param plans the routes in their order, and last the one for every other request
 */
public record GatewayConfig(
        String host,
        int port,
        @Nullable KeyManagerFactory tls,
        @Nullable TrustManagerFactory trust,
        List<RouteConfig> plans,
        Duration clientTimeout,
        Duration keepAlive,
        Duration drainTimeout,
        int maxConnections) {

    private static final Duration QUIET_STREAM = Duration.ofMinutes(10);

    public String scheme() {
        return tls == null ? "http" : "https";
    }

    /** How long a protected request on any route can take from its claim until its record is settled. */
    public Duration longestCall() {
        return Collections.max(
                plans.stream().map(plan -> plan.timing().longestCall()).toList());
    }

    /** After this long without a byte either way a connection is cut, even one that cannot finish closing. */
    public int silenceSeconds() {
        return (int) Collections.max(List.of(QUIET_STREAM, longestCall(), clientTimeout, keepAlive))
                .toSeconds();
    }
}
