package dev.semel.gateway;

import dev.semel.http.internal.message.Problem;
import io.vertx.core.http.HttpClientAgent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** One event loop's routes. The first that matches a request takes it, and the last matches all. */
final class Routes {
    private final List<Route> all;
    private final Route rest;

    Routes(Loop loop, HttpClientAgent client, Sockets sockets, Settings settings, Warnings warnings) {
        Map<Upstream.Pool, Upstream> pools = new HashMap<>();
        Function<Upstream.Pool, Upstream> pool =
                wanted -> pools.computeIfAbsent(wanted, absent -> new Upstream(loop, client, sockets, wanted));
        all = settings.plans().stream()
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
        List<String> finest = Paths.finestSegments(path);
        Route asWritten = first(method, List.of(finest, Paths.segments(path)));
        if (!finest.contains(Paths.PARENT)) {
            return asWritten;
        }
        Route resolved = first(method, List.of(Paths.withoutParents(finest)));
        if (!Paths.stepsUpOneWay(path) || (!asWritten.equals(rest) && !asWritten.equals(resolved))) {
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
