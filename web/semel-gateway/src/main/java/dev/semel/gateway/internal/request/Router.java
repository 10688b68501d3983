package dev.semel.gateway.internal.request;

import dev.semel.gateway.internal.ThrottledWarnings;
import dev.semel.gateway.internal.config.GatewayConfig;
import dev.semel.gateway.internal.config.RequestPaths;
import dev.semel.gateway.internal.config.RouteConfig;
import dev.semel.gateway.internal.config.ServerUrl;
import dev.semel.gateway.internal.config.SettingTable;
import dev.semel.gateway.internal.transport.EventLoop;
import dev.semel.gateway.internal.transport.UpstreamPool;
import dev.semel.http.internal.admission.Admission;
import dev.semel.http.internal.caller.CallerIdentifier;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.recording.Redirects;
import dev.semel.http.internal.recording.ResponseRecorder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/** One event loop's routes. The first that matches a request takes it, and the last matches all. */
public final class Router {
    private final List<Route> all = new ArrayList<>();
    private final Route defaultRoute;

    /** @param pools returns the event loop's pool with that key */
    public Router(
            EventLoop loop,
            GatewayConfig gateway,
            ThrottledWarnings warnings,
            Function<UpstreamPool.Key, UpstreamPool> pools) {
        for (RouteConfig config : gateway.routes()) {
            ServerUrl upstream = config.get(SettingTable.UPSTREAM);
            ServerUrl resolver = config.find(SettingTable.RESOLVER);
            BiFunction<ServerUrl, Boolean, UpstreamPool> pool = (url, forProtected) ->
                    pools.apply(new UpstreamPool.Key(url, config.connectTimeout(), forProtected));
            all.add(new Route(
                    loop,
                    warnings,
                    config,
                    new Admission(config.rules()),
                    new CallerIdentifier(config.rules()),
                    new ResponseRecorder(config.rules()),
                    new Redirects(config.rules()),
                    new RequestRewriter(config, gateway.scheme()),
                    pool.apply(upstream, true),
                    pool.apply(upstream, false),
                    resolver == null
                            ? null
                            : new RemoteResolver(loop, pool.apply(resolver, false), resolver, config, warnings)));
        }
        defaultRoute = all.get(all.size() - 1);
    }

    List<Route> all() {
        return all;
    }

    /**
     * Returns the route of a request. Servers disagree on how to resolve {@code ..}, so such a path is refused unless
     * its route is certain. Otherwise the clients of some servers could choose which route's rules apply.
     */
    Route find(String method, String path) {
        if (all.size() == 1) {
            return defaultRoute;
        }
        List<String> finest = RequestPaths.finestSegments(path);
        Route asWritten = first(method, List.of(finest, RequestPaths.segments(path)));
        if (!finest.contains(RequestPaths.PARENT)) {
            return asWritten;
        }
        Route resolved = first(method, List.of(RequestPaths.withoutParents(finest)));
        if (!RequestPaths.resolvesOneWay(path) || (!asWritten.equals(defaultRoute) && !asWritten.equals(resolved))) {
            throw Problem.REQUEST_INVALID.refusal("The path has a .. segment. Send the path without it.");
        }
        return resolved;
    }

    private Route first(String method, List<List<String>> interpretations) {
        for (Route route : all) {
            for (List<String> segments : interpretations) {
                if (route.config().matches(method, segments)) {
                    return route;
                }
            }
        }
        return defaultRoute;
    }
}
