package dev.semel.gateway.internal.config;

import dev.semel.Operation;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.setting.PathPattern;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The checked settings of one route, with all that it inherits from the gateway. All event loops share it. */
public record RouteConfig(
        PathPattern path, SettingValues values, HttpRules rules, Operation<StoredResponse> operation) {
    public static final Duration MAX_CONNECT_TIMEOUT = Duration.ofSeconds(10);

    private static final Duration MAX_RESOLVER_TIMEOUT = Duration.ofSeconds(20);
    private static final Duration STORE_ALLOWANCE = Duration.ofSeconds(30);

    /** Returns the value of a setting that always has one. */
    public <T> T get(Setting<T> setting) {
        return values.get(setting);
    }

    /** Returns the value, or null if the setting was not given and has no default. */
    public <T> @Nullable T find(Setting<T> setting) {
        return values.find(setting);
    }

    /** Returns the route's methods, or an empty set if it takes all. */
    public Set<String> methods() {
        return get(SettingTable.METHODS);
    }

    public KeySpace keySpace() {
        return get(SettingTable.KEY_SPACE);
    }

    public boolean isWebhook() {
        return find(SettingTable.PRESET) == SettingTable.Preset.WEBHOOK;
    }

    /** Returns whether the route has a resolver that is asked without a retry. */
    public boolean sweeps() {
        return get(SettingTable.RESOLVER_SWEEP);
    }

    public boolean preservesHost() {
        return Objects.requireNonNullElse(
                find(SettingTable.PRESERVE_HOST), !get(SettingTable.UPSTREAM).secure());
    }

    public Duration upstreamTimeout() {
        return get(SettingTable.UPSTREAM_TIMEOUT);
    }

    public Duration connectTimeout() {
        return Collections.min(List.of(upstreamTimeout(), MAX_CONNECT_TIMEOUT));
    }

    public Duration resolverTimeout() {
        return Collections.min(List.of(upstreamTimeout(), MAX_RESOLVER_TIMEOUT));
    }

    /** Returns how long a protected request can take from its claim until its record is settled. */
    Duration maxCallTime() {
        return get(SettingTable.WAIT)
                .plus(resolverTimeout())
                .plus(connectTimeout().multipliedBy(2))
                .plus(upstreamTimeout())
                .plus(get(SettingTable.SETTLE))
                .plus(STORE_ALLOWANCE);
    }

    public boolean matches(String method, List<String> segments) {
        return path.matches(segments) && takes(method);
    }

    public boolean takes(String method) {
        return methods().isEmpty() || methods().contains(method);
    }

    /** Returns whether this route matches every request that the other does. */
    public boolean covers(RouteConfig other) {
        boolean everyMethod =
                methods().isEmpty() || (!other.methods().isEmpty() && methods().containsAll(other.methods()));
        return everyMethod && path.covers(other.path);
    }
}
