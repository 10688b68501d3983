package dev.semel.gateway.internal.request;

import dev.semel.gateway.internal.config.KeySpace;
import dev.semel.gateway.internal.config.RouteConfig;
import dev.semel.http.internal.control.ControlRequest;
import dev.semel.http.internal.control.ControlRequest.Candidate;
import dev.semel.http.internal.control.RecordAccess;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.http.internal.message.Request;
import dev.semel.http.internal.message.Response;
import io.vertx.core.Future;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Answers a control request from the route that its query names, or else from every route that could have the key. */
final class ControlRoutes {
    private final Router router;
    private final List<Route> searched;

    ControlRoutes(Router router) {
        this.router = router;
        Map<List<?>, Route> distinct = new LinkedHashMap<>();
        for (Route route : router.all()) {
            RouteConfig config = route.config();
            if (config.keySpace() instanceof KeySpace.Named || config.path().isOnePath()) {
                String space = config.keySpace().nameAt(config.path().toString());
                distinct.put(List.of(space, route.identifier().settings()), route);
            }
        }
        this.searched = List.copyOf(distinct.values());
    }

    Future<Response> answer(ControlRequest control) {
        return router.all()
                .get(0)
                .loop()
                .fromStage(control.answer(candidates(control)))
                .recover(failure -> Future.failedFuture(ProblemException.translate(failure)));
    }

    private List<Candidate> candidates(ControlRequest control) {
        Optional<String> path = control.parameter("path");
        if (path.isPresent()) {
            String method = control.parameter("method").orElse("POST").toUpperCase(Locale.ROOT);
            return List.of(candidate(router.find(method, path.get()), path.get(), control));
        }
        return routesFor(control.request()).stream()
                .map(route -> candidate(route, route.config().path().toString(), control))
                .toList();
    }

    /**
     * A request with a credential is not looked up on routes that ignore it, or a webhook's event could be mistaken for
     * the caller's payment. If no route would accept a key from this caller, the last route gives the refusal.
     */
    private List<Route> routesFor(Request request) {
        List<Route> known = searched.stream()
                .filter(route -> route.identifier().knows(request))
                .toList();
        if (!known.isEmpty()) {
            return known;
        }
        List<Route> anonymous = searched.stream()
                .filter(route -> route.config().rules().callerHeader().isEmpty())
                .toList();
        return anonymous.isEmpty() ? List.of(searched.get(searched.size() - 1)) : anonymous;
    }

    private static Candidate candidate(Route route, String path, ControlRequest control) {
        return new Candidate(
                RecordAccess.nonBlocking(route.config().operation()),
                route.call(control.key(), path, control.request()).call());
    }
}
