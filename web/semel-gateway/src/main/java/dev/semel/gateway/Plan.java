package dev.semel.gateway;

import dev.semel.Operation;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.admission.BodyKey;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link RouteBuilder} collected and checked. All event loops share it.
 *
 * @param methods empty for all
 */
record Plan(
        PathPattern path,
        Set<String> methods,
        Origin upstream,
        boolean preserveHost,
        HttpRules rules,
        @Nullable BodyKey bodyKey,
        KeySpace keySpace,
        boolean webhook,
        Operation<StoredResponse> operation,
        OnDoubt onDoubt,
        @Nullable Origin resolver,
        Timing timing) {

    boolean matches(String method, List<String> segments) {
        return (methods.isEmpty() || methods.contains(method)) && path.matches(segments);
    }

    /** Whether this takes every request that the other would. */
    boolean covers(Plan other) {
        boolean everyMethod = methods.isEmpty() || (!other.methods.isEmpty() && methods.containsAll(other.methods));
        return everyMethod && path.covers(other.path);
    }
}
