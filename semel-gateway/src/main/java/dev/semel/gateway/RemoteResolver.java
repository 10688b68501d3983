package dev.semel.gateway;

import dev.semel.Doubt;
import dev.semel.Inquiry;
import dev.semel.Resolution;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.Body;
import dev.semel.http.internal.Headers;
import dev.semel.http.internal.Identity;
import dev.semel.http.internal.Request;
import dev.semel.http.internal.ResolverAnswer;
import dev.semel.http.internal.Response;
import io.vertx.core.Future;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.TimeoutException;

/** Asks the service what became of a request that is in doubt. Anything but a clear answer means still unknown. */
final class RemoteResolver {
    private static final List<String> TRACE_HEADERS = List.of("traceparent", "tracestate", "b3");

    private final Loop loop;
    private final Origin origin;
    private final Plan plan;
    private final Upstream server;
    private final Warnings warnings;

    RemoteResolver(Loop loop, Upstream server, Origin origin, Plan plan, Warnings warnings) {
        this.loop = loop;
        this.origin = origin;
        this.plan = plan;
        this.server = server;
        this.warnings = warnings;
    }

    /** The policy for one retry, whose credentials and trace go with the question. */
    Doubt<StoredResponse> onBehalfOf(Request retry, Identity identity) {
        return Doubt.askAsync(
                inquiry ->
                        loop.start(() -> ask(inquiry, passedOn(retry, identity)).otherwise(failure -> {
                            warnings.warn(
                                    retry, "stays in doubt", "key " + inquiry.key() + ": " + failure.getMessage());
                            return Resolution.unknown();
                        })),
                plan.timing().settle());
    }

    private static Headers passedOn(Request retry, Identity identity) {
        Headers headers = identity.credentials(retry.headers());
        for (String name : TRACE_HEADERS) {
            for (String value : retry.headers().all(name)) {
                headers = headers.with(name, value);
            }
        }
        return headers;
    }

    private Future<Resolution<StoredResponse>> ask(Inquiry inquiry, Headers fromRetry) {
        Headers headers = fromRetry
                .with("Host", origin.authority())
                .with("Accept", "application/json")
                .with("Cache-Control", "no-cache")
                .with(Headers.DOWNSTREAM_KEY, inquiry.downstreamKey());
        return server.open("GET", target(inquiry.key()), headers)
                .recover(failure -> unknown("cannot reach the resolver: " + Log.reasonFor(failure)))
                .compose(call -> fetch(call)
                        .recover(failure -> unknown("the resolver gave no complete answer: " + Log.kindOf(failure))))
                .compose(this::interpret);
    }

    private String target(String key) {
        String path = origin.path().isEmpty() ? "/" : origin.path();
        String query = origin.query() == null || origin.query().isEmpty() ? "" : origin.query() + "&";
        return path + "?" + query + "key="
                + URLEncoder.encode(key, StandardCharsets.UTF_8).replace("+", "%20");
    }

    /** Stops reading as soon as the answer is too large. */
    private Future<Response> fetch(UpstreamCall call) {
        Body.Builder body = new Body.Builder();
        Future<Response> answer = call.response()
                .compose(incoming -> Loop.repeat(() -> incoming.body().next().map(piece -> {
                            piece.ifPresent(bytes -> body.append(bytes.getBytes()));
                            return piece.isPresent() && body.size() <= ResolverAnswer.MAX_BYTES;
                        }))
                        .map(read -> new Response(incoming.status(), incoming.headers(), body.build())));
        call.end();
        return loop.within(plan.timing().resolverTimeout(), answer, TimeoutException::new)
                .onComplete(over -> call.release());
    }

    private Future<Resolution<StoredResponse>> interpret(Response answer) {
        return loop.parse(answer.body().size(), () -> ResolverAnswer.read(answer, plan.rules()))
                .recover(failure -> unknown("the resolver's answer settles nothing: " + failure.getMessage()));
    }

    private static <T> Future<T> unknown(String why) {
        return Future.failedFuture(why);
    }
}
