package dev.semel.gateway.internal.request;

import dev.semel.gateway.internal.config.KeySpace;
import dev.semel.gateway.internal.config.RouteConfig;
import dev.semel.gateway.internal.config.SettingTable;
import dev.semel.http.internal.control.CancelAllowance;
import dev.semel.http.internal.control.CancelRequest;
import dev.semel.http.internal.control.ControlRequest;
import dev.semel.http.internal.control.ControlRequest.Candidate;
import dev.semel.http.internal.control.RecordAccess;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.http.internal.message.Request;
import dev.semel.http.internal.message.Response;
import io.vertx.core.Future;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Finds the routes that a control request is about: the one that its query names, or else all that could have the key. */
final class ControlRoutes {
    private final Router router;
    private final List<Route> searched;
    private final CancelAllowance allowance;

    ControlRoutes(Router router, CancelAllowance allowance) {
        this.router = router;
        this.allowance = allowance;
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
        Optional<CancelRequest> cancel = control.asCancel();
        if (cancel.isPresent()) {
            return List.of(toCancel(cancel.get(), control));
        }
        Optional<String> path = control.parameter("path");
        if (path.isPresent()) {
            String method = control.parameter("method").orElse("POST").toUpperCase(Locale.ROOT);
            return List.of(candidate(router.find(method, path.get()), path.get(), control));
        }
        return routesFor(control.request()).stream()
                .map(route -> candidate(route, route.config().path().toString(), control))
                .toList();
    }

    /** Every route that the request could take must find the cancellation, for as long as it would keep a response. */
    private Candidate toCancel(CancelRequest cancel, ControlRequest control) {
        List<Route> routes = cancel.path()
                .map(path -> cancel.methods().stream()
                        .map(method -> router.find(method, path))
                        .toList())
                .orElseGet(router::all);
        if (routes.stream().map(ControlRoutes::keysOf).distinct().count() > 1) {
            throw cancel.ambiguous();
        }
        Route route =
                Collections.max(routes, Comparator.comparing(it -> it.config().get(SettingTable.RETENTION)));
        if (route.config().isWebhook()) {
            throw CancelRequest.refusal("This path takes webhooks, and anyone could stop an event by its ID.");
        }
        if (route.config().find(SettingTable.KEY_POINTER) != null) {
            throw CancelRequest.refusal(
                    "This path reads its key from the body. Send the request again to learn its result.");
        }
        cancel.checkKeyHeader(route.config().rules());
        Candidate candidate = candidate(route, cancel.path().orElse("/"), control);
        return new Candidate(candidate.records().limitedBy(allowance), cancel.describe(candidate.call()));
    }

    /** Returns a value that is equal for two routes if one key and one sender give them the same call. */
    private static List<?> keysOf(Route route) {
        RouteConfig config = route.config();
        return List.of(
                config.keySpace(),
                config.rules().keyHeader().toLowerCase(Locale.ROOT),
                config.find(SettingTable.KEY_POINTER) != null,
                config.isWebhook(),
                route.identifier().settings());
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
