package dev.semel.servlet.internal.exchange;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.Call;
import dev.semel.Semel;
import dev.semel.http.internal.control.CancelAllowance;
import dev.semel.http.internal.control.CancelRequest;
import dev.semel.http.internal.control.ControlRequest;
import dev.semel.http.internal.control.ControlRequest.Candidate;
import dev.semel.http.internal.control.RecordAccess;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.http.internal.message.Request;
import dev.semel.servlet.internal.container.ServletRequests;
import dev.semel.servlet.internal.container.ServletResponses;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Answers the requests under {@code /_semel/keys/}. All paths of a filter share their keys, except forms. */
public final class ControlRoutes {
    /** What a container removes from a path, or resolves, before the filter matches it. */
    private static final Pattern NOT_NORMALIZED = Pattern.compile("//|[;\\\\]|/\\.{1,2}(/|$)");

    private final Routes routes;
    private final KeyedRequests keyed;
    private final CallerWatch callers;
    private final CancelAllowance allowance;
    private final Optional<RecordAccess> atAnyPath;

    public ControlRoutes(
            Semel semel, Routes routes, KeyedRequests keyed, CallerWatch callers, CancelAllowance allowance) {
        this.routes = routes;
        this.keyed = keyed;
        this.callers = callers;
        this.allowance = allowance;
        this.atAnyPath = atAnyPath(semel, routes);
    }

    /**
     * Returns the records in which a cancellation stops a request to any path, or empty if some path would ignore it.
     * It is kept for the longest retention. Only a transactional cancellation sees an open transaction without waiting.
     */
    private static Optional<RecordAccess> atAnyPath(Semel semel, Routes routes) {
        List<Optional<Route>> all = Stream.concat(
                        routes.entries().stream().map(Routes.Entry::route), Stream.of(Optional.of(routes.fallback())))
                .toList();
        if (all.stream().anyMatch(route -> route.isEmpty() || route.get().isForm())) {
            return Optional.empty();
        }
        List<Route> keyedRoutes = all.stream().flatMap(Optional::stream).toList();
        Route longest = Collections.max(
                keyedRoutes, Comparator.comparing(route -> route.options().retention()));
        boolean transactional =
                keyedRoutes.stream().anyMatch(route -> route.options().transactional());
        HandlerRunner runner = transactional
                ? new TransactionalRunner(
                        semel, longest.options(), longest.options().retention(), null)
                : longest.runner();
        return Optional.of(runner.records());
    }

    /** Answers a request to one of Semel's own routes. For any other request it does nothing and returns false. */
    public boolean answer(HttpServletRequest request, HttpServletResponse response) throws IOException {
        String path = ServletRequests.rawPathOf(request);
        if (!path.startsWith(ControlRequest.PREFIX)) {
            callers.observe(request);
            return false;
        }
        try {
            Request head = ServletRequests.head(request);
            ControlRequest control = ControlRequest.parse(
                            new Request(head.method(), path, head.query(), head.headers()))
                    .orElse(null);
            if (control == null) {
                return false;
            }
            Call call = keyed.identify(control.key(), request, head).call();
            Candidate candidate = control.asCancel()
                    .map(cancel -> new Candidate(toCancel(cancel, request, head), cancel.describe(call)))
                    .orElseGet(() -> new Candidate(routes.fallback().runner().records(), call));
            ServletResponses.send(KeyedRequests.await(() -> control.answer(List.of(candidate))), response);
        } catch (ProblemException refusal) {
            ServletResponses.send(refusal.response(), response);
        }
        return true;
    }

    private RecordAccess toCancel(CancelRequest cancel, HttpServletRequest request, Request head) {
        if (callers.mayBeUnrecognized(request, head)) {
            throw CancelRequest.refusal("The application named no user or tenant for this request, so the key of"
                    + " someone else could be cancelled instead. Sign in again, or have the"
                    + " application authenticate /_semel/** as it does the request's path.");
        }
        cancel.checkKeyHeader(routes.fallback().options().rules());
        RecordAccess records = cancel.path().isPresent()
                ? recordsAt(decode(cancel.path().get()), request.getContextPath())
                : atAnyPath.orElseThrow(cancel::ambiguous);
        return callers.isNamed(request) ? records : records.limitedBy(allowance);
    }

    /** The path is within the application. One that starts with the context path must be protected without it too. */
    private RecordAccess recordsAt(String path, String contextPath) {
        Route route = protectedRoute(path);
        boolean mayHaveContext = !contextPath.isEmpty() && (path + "/").startsWith(contextPath + "/");
        if (mayHaveContext
                && !protectedRoute(path.substring(contextPath.length())).equals(route)) {
            throw CancelRequest.refusal("Give ?path= the path within the application, without its context path.");
        }
        return route.runner().records();
    }

    private Route protectedRoute(String path) {
        Route route = routes.find(path)
                .orElseThrow(
                        () -> CancelRequest.refusal("No key protects this path, so a request to it would still run."));
        if (route.isForm()) {
            throw CancelRequest.refusal("This path takes forms, which have tokens and no keys.");
        }
        return route;
    }

    private static String decode(String raw) {
        try {
            String path = URLDecoder.decode(new String(raw.getBytes(ISO_8859_1), UTF_8).replace("+", "%2B"), UTF_8);
            if (!NOT_NORMALIZED.matcher(path).find()) {
                return path;
            }
        } catch (IllegalArgumentException badEscape) {
            throw CancelRequest.refusal("The path has a % that starts no escape.");
        }
        throw CancelRequest.refusal("Give the path without dot segments, empty segments, backslashes or ;parameters.");
    }
}
