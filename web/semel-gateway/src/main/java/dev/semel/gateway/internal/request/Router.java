package dev.semel.gateway.internal.request;

import dev.semel.gateway.internal.ThrottledWarnings;
import dev.semel.gateway.internal.config.GatewayConfig;
import dev.semel.gateway.internal.config.RequestPaths;
import dev.semel.gateway.internal.transport.EventLoop;
import dev.semel.gateway.internal.transport.SocketRegistry;
import dev.semel.gateway.internal.transport.UpstreamPool;
import dev.semel.http.internal.message.Problem;
import io.vertx.core.http.HttpClientAgent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** One event loop's routes. The first that matches a request takes it, and the last matches all. */
public final class Router {
    private final List<Route> all;
    private final Route rest;

    public Router(
            EventLoop loop,
            HttpClientAgent client,
            SocketRegistry sockets,
            GatewayConfig settings,
            ThrottledWarnings warnings) {
        Map<UpstreamPool.Pool, UpstreamPool> pools = new HashMap<>();
        Function<UpstreamPool.Pool, UpstreamPool> pool =
                wanted -> pools.computeIfAbsent(wanted, absent -> new UpstreamPool(loop, client, sockets, wanted));
        all = settings.routes().stream()
                .map(plan -> Route.of(loop, settings, warnings, plan, pool))
                .toList();
        rest = all.get(all.size() - 1);
    }

    List<Route> all() {
        return all;
    }

    /**
     * Servers disagree on whether {@code ..} steps up, and to where. Unless the route is beyond doubt such a path is
     * refused, since any one reading would let some server's clients choose their own rules.
     */
    Route find(String method, String path) {
        if (all.size() == 1) {
            return rest;
        }
        List<String> finest = RequestPaths.finestSegments(path);
        Route asWritten = first(method, List.of(finest, RequestPaths.segments(path)));
        if (!finest.contains(RequestPaths.PARENT)) {
            return asWritten;
        }
        Route resolved = first(method, List.of(RequestPaths.withoutParents(finest)));
        if (!RequestPaths.stepsUpOneWay(path) || (!asWritten.equals(rest) && !asWritten.equals(resolved))) {
            throw Problem.REQUEST_INVALID.refusal("The path has a .. segment. Send the path that it stands for.");
        }
        return resolved;
    }

    private Route first(String method, List<List<String>> readings) {
        for (Route route : all) {
            for (List<String> segments : readings) {
                if (route.plan().matches(method, segments)) {
                    return route;
                }
            }
        }
        return rest;
    }
}
