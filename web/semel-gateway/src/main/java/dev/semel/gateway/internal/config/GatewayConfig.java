package dev.semel.gateway.internal.config;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The checked settings of a gateway, and the limits that follow from them.
 *
 * @param routes in the order of matching. The last is the default route, which matches every request.
 */
public record GatewayConfig(SettingValues values, List<RouteConfig> routes) {
    private static final Duration MIN_IDLE_TIMEOUT = Duration.ofMinutes(10);

    /** Returns the value of a setting that always has one. */
    public <T> T get(Setting<T> setting) {
        return values.get(setting);
    }

    /** Returns the value, or null if the setting was not given and has no default. */
    public <T> @Nullable T find(Setting<T> setting) {
        return values.find(setting);
    }

    public String scheme() {
        return find(SettingTable.TLS_CERTIFICATE) == null ? "http" : "https";
    }

    RouteConfig defaultRoute() {
        return routes.get(routes.size() - 1);
    }

    /** Returns how long a protected request on the slowest route can take until its record is settled. */
    public Duration maxCallTime() {
        return Collections.max(routes.stream().map(RouteConfig::maxCallTime).toList());
    }

    /** Returns how long a connection may carry no bytes before it is cut, even one that cannot finish closing. */
    public int idleTimeoutSeconds() {
        List<Duration> timeouts = List.of(
                MIN_IDLE_TIMEOUT, maxCallTime(), get(SettingTable.CLIENT_TIMEOUT), get(SettingTable.KEEP_ALIVE));
        return (int) Collections.max(timeouts).toSeconds();
    }
}
