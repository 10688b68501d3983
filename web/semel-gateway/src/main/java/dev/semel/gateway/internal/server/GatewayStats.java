package dev.semel.gateway.internal.server;

import dev.semel.Call;
import dev.semel.gateway.internal.config.GatewayConfig;
import dev.semel.gateway.internal.config.KeySpace;
import dev.semel.gateway.internal.config.RouteConfig;
import dev.semel.gateway.internal.request.GatewayState;
import dev.semel.http.internal.caller.CallerIdentifier;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Request;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the admin port reads from a running gateway. */
public record GatewayStats(GatewayConfig config, GatewayState state) {
    /** Returns how much of the buffer budget is in use. */
    public long bufferedBytes() {
        return state.budget().used();
    }

    public int openConnections() {
        return state.connections().taken();
    }

    /** Returns the number of refused requests for each problem code. */
    public Map<String, Long> refusals() {
        return state.refusals().byCode();
    }

    public boolean isDraining() {
        return state.draining().get();
    }

    /**
     * Returns each call that a request with this key could have become: one for each key space and caller header.
     *
     * @param caller the value of the caller header. If it is blank, routes that need one are left out.
     * @param path the request's path. If it is blank, webhook routes with a wildcard are left out.
     */
    public List<Call> possibleCalls(String key, String caller, String path) {
        Map<List<?>, Call> calls = new LinkedHashMap<>();
        for (RouteConfig route : config.routes()) {
            Optional<String> callerHeader = route.rules().callerHeader();
            boolean needsPath = route.keySpace() instanceof KeySpace.OfEachPath
                    && !route.path().isOnePath();
            if ((needsPath && path.isBlank()) || (callerHeader.isPresent() && caller.isBlank())) {
                continue;
            }
            String space =
                    route.keySpace().nameAt(needsPath ? path : route.path().toString());
            Headers headers =
                    callerHeader.map(name -> Headers.NONE.with(name, caller)).orElse(Headers.NONE);
            Request request = new Request("POST", path, null, headers);
            calls.computeIfAbsent(
                    List.of(space, callerHeader),
                    absent -> new CallerIdentifier(route.rules())
                            .identify(Call.of(key), space, request)
                            .call());
        }
        return List.copyOf(calls.values());
    }
}
