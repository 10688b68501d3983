package dev.semel.gateway.internal.config;

import dev.semel.Operation;
import dev.semel.gateway.OnDoubt;
import dev.semel.gateway.RouteBuilder;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.admission.BodyKey;
import dev.semel.http.internal.setting.PathPattern;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link RouteBuilder} collected and checked. All event loops share it.
 *
 * @param methods empty for all
 */
public record RouteConfig(
        PathPattern path,
        Set<String> methods,
        ServerUrl upstream,
        boolean preserveHost,
        HttpRules rules,
        @Nullable BodyKey bodyKey,
        KeySpace keySpace,
        boolean webhook,
        Operation<StoredResponse> operation,
        OnDoubt onDoubt,
        @Nullable ServerUrl resolver,
        RouteTimeouts timing) {

    public boolean matches(String method, List<String> segments) {
        return (methods.isEmpty() || methods.contains(method)) && path.matches(segments);
    }

    /** Whether this takes every request that the other would. */
    public boolean covers(RouteConfig other) {
        boolean everyMethod = methods.isEmpty() || (!other.methods.isEmpty() && methods.containsAll(other.methods));
        return everyMethod && path.covers(other.path);
    }
}
