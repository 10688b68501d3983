package dev.semel.gateway.internal.keys;

import dev.semel.Call;
import dev.semel.gateway.internal.config.KeySpace;
import dev.semel.gateway.internal.config.RouteConfig;
import dev.semel.http.internal.caller.CallerIdentifier;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Request;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Where the routes could have put a key: one place for each key space and caller header. */
public record KeyLookup(List<RouteConfig> plans) {

    public List<Call> of(String key, String caller, String path) {
        Map<List<?>, Call> places = new LinkedHashMap<>();
        for (RouteConfig plan : plans) {
            Optional<String> callerHeader = plan.rules().callerHeader();
            boolean needsPath = plan.keySpace() instanceof KeySpace.OfEachPath
                    && !plan.path().isOnePath();
            if ((needsPath && path.isBlank()) || (callerHeader.isPresent() && caller.isBlank())) {
                continue;
            }
            String space = plan.keySpace().nameAt(needsPath ? path : plan.path().toString());
            Headers headers =
                    callerHeader.map(name -> Headers.NONE.with(name, caller)).orElse(Headers.NONE);
            Request request = new Request("POST", path, null, headers);
            places.computeIfAbsent(
                    List.of(space, callerHeader),
                    place -> new CallerIdentifier(plan.rules())
                            .identify(Call.of(key), space, request)
                            .call());
        }
        return List.copyOf(places.values());
    }
}
