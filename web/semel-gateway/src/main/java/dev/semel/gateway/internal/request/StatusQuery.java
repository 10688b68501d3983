package dev.semel.gateway.internal.request;

import dev.semel.Call;
import dev.semel.Operation;
import dev.semel.State;
import dev.semel.Status;
import dev.semel.gateway.internal.config.KeySpace;
import dev.semel.gateway.internal.config.RouteConfig;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.control.ControlRequest;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.http.internal.message.Request;
import dev.semel.http.internal.message.Response;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Answers the status route: from the route that the query names, or else from every route that could have the key. */
final class StatusQuery {
    private final Router routes;
    private final List<Route> searched;

    StatusQuery(Router routes) {
        this.routes = routes;
        Map<List<?>, Route> distinct = new LinkedHashMap<>();
        for (Route route : routes.all()) {
            RouteConfig plan = route.plan();
            if (plan.keySpace() instanceof KeySpace.Named || plan.path().isOnePath()) {
                String space = plan.keySpace().nameAt(plan.path().toString());
                distinct.put(List.of(space, route.identity().settings()), route);
            }
        }
        this.searched = List.copyOf(distinct.values());
    }

    Future<Response> answer(String key, Request request) {
        Optional<String> path = ControlRequest.parameter(request, "path");
        if (path.isPresent()) {
            String method = ControlRequest.parameter(request, "method").orElse("POST");
            Route route = routes.find(method.toUpperCase(Locale.ROOT), path.get());
            return read(route, route.call(key, path.get(), request).call()).map(Finding::response);
        }
        List<Future<Finding>> reads = new ArrayList<>();
        for (Route route : routesFor(request)) {
            reads.add(read(
                    route,
                    route.call(key, route.plan().path().toString(), request).call()));
        }
        return Future.all(reads)
                .map(all -> agreed(reads.stream().map(Future::result).toList()));
    }

    /**
     * Whoever shows a credential is not looked up as nobody, or a webhook's event could pass for their payment. If no
     * route would take a key from them, the last one says why.
     */
    private List<Route> routesFor(Request request) {
        List<Route> known = searched.stream()
                .filter(route -> route.identity().knows(request))
                .toList();
        if (!known.isEmpty()) {
            return known;
        }
        List<Route> anonymous = searched.stream()
                .filter(route -> route.plan().rules().callerHeader().isEmpty())
                .toList();
        return anonymous.isEmpty() ? List.of(searched.get(searched.size() - 1)) : anonymous;
    }

    private static Response agreed(List<Finding> findings) {
        List<Finding> found = findings.stream()
                .filter(finding -> finding.state() != State.ABSENT)
                .toList();
        if (found.stream().anyMatch(finding -> !finding.agreesWith(found.get(0)))) {
            throw Problem.REQUEST_INVALID.refusal(
                    "Several routes have this key. Add ?path= with the path that the request was sent to.");
        }
        return (found.isEmpty() ? findings : found).get(0).response();
    }

    private static Future<Finding> read(Route route, Call call) {
        return route.loop()
                .adopt(route.plan()
                        .operation()
                        .statusAsync(call, Operation.inline())
                        .thenApply(Finding::of))
                .recover(failure -> Future.failedFuture(ProblemException.translate(failure)));
    }

    /** Without the stored response, which must not queue for the event loop outside the budget. */
    private record Finding(State state, Optional<Integer> status, Response response) {
        static Finding of(Status<StoredResponse> status) {
            return new Finding(
                    status.state(), status.result().map(StoredResponse::status), ControlRequest.response(status));
        }

        boolean agreesWith(Finding other) {
            return state == other.state && status.equals(other.status);
        }
    }
}
