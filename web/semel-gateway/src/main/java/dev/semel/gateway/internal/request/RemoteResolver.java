package dev.semel.gateway.internal.request;

import dev.semel.Doubt;
import dev.semel.Inquiry;
import dev.semel.Resolution;
import dev.semel.gateway.internal.GatewayLog;
import dev.semel.gateway.internal.ThrottledWarnings;
import dev.semel.gateway.internal.config.RouteConfig;
import dev.semel.gateway.internal.config.ServerUrl;
import dev.semel.gateway.internal.config.SettingTable;
import dev.semel.gateway.internal.transport.EventLoop;
import dev.semel.gateway.internal.transport.UpstreamCall;
import dev.semel.gateway.internal.transport.UpstreamPool;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.caller.CallerIdentifier;
import dev.semel.http.internal.limit.MemoryBudget;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Request;
import dev.semel.http.internal.recording.ResolverAnswer;
import io.vertx.core.Future;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeoutException;

/** Asks the service what became of a request that is in doubt. Anything but a clear answer means still unknown. */
final class RemoteResolver {
    private static final List<String> TRACE_HEADERS = List.of("traceparent", "tracestate", "b3");

    private final EventLoop loop;
    private final ServerUrl origin;
    private final RouteConfig plan;
    private final UpstreamPool server;
    private final ThrottledWarnings warnings;

    RemoteResolver(
            EventLoop loop, UpstreamPool server, ServerUrl origin, RouteConfig plan, ThrottledWarnings warnings) {
        this.loop = loop;
        this.origin = origin;
        this.plan = plan;
        this.server = server;
        this.warnings = warnings;
    }

    /** The policy for one retry, whose credentials and trace go with the question, and whose share holds the answer. */
    Doubt<StoredResponse> onBehalfOf(Request retry, CallerIdentifier identity, MemoryBudget.Share share) {
        return Doubt.askAsync(
                inquiry -> loop.start(() -> ask(inquiry, passedOn(retry, identity), share)
                        .otherwise(failure -> {
                            warnings.warn(
                                    retry, "stays in doubt", "key " + inquiry.key() + ": " + failure.getMessage());
                            return Resolution.unknown();
                        })),
                plan.get(SettingTable.SETTLE));
    }

    private static Headers passedOn(Request retry, CallerIdentifier identity) {
        Headers headers = identity.credentials(retry.headers());
        for (String name : TRACE_HEADERS) {
            for (String value : retry.headers().all(name)) {
                headers = headers.with(name, value);
            }
        }
        return headers;
    }

    private Future<Resolution<StoredResponse>> ask(Inquiry inquiry, Headers fromRetry, MemoryBudget.Share share) {
        Headers headers = fromRetry
                .with("Host", origin.authority())
                .with("Accept", "application/json")
                .with("Cache-Control", "no-cache")
                .with(Headers.DOWNSTREAM_KEY, inquiry.downstreamKey());
        return server.open("GET", target(inquiry.key()), headers)
                .recover(failure -> unknown("cannot reach the resolver: " + GatewayLog.reasonFor(failure)))
                .compose(call -> fetch(call, share)
                        .recover(failure ->
                                unknown("the resolver gave no complete answer: " + GatewayLog.kindOf(failure))))
                .compose(this::interpret);
    }

    private String target(String key) {
        String path = origin.path().isEmpty() ? "/" : origin.path();
        String query = origin.query() == null || origin.query().isEmpty() ? "" : origin.query() + "&";
        return path + "?" + query + "key="
                + URLEncoder.encode(key, StandardCharsets.UTF_8).replace("+", "%20");
    }

    /** Stops reading as soon as the answer is too large, and waits for room for half of its time. */
    private Future<BufferedResponse> fetch(UpstreamCall call, MemoryBudget.Share share) {
        Duration timeout = plan.resolverTimeout();
        ResponseBuffer buffer = new ResponseBuffer(loop, share, ResolverAnswer.MAX_BYTES, timeout.dividedBy(2));
        Future<BufferedResponse> answer = call.response().compose(buffer::read);
        call.end();
        return loop.within(timeout, answer, TimeoutException::new).onComplete(over -> {
            buffer.stop();
            call.release();
        });
    }

    private Future<Resolution<StoredResponse>> interpret(BufferedResponse answer) {
        if (!answer.whole()) {
            return unknown("the resolver's answer is larger than 1 MiB, or found no room in memory");
        }
        return loop.parse(answer.body().size(), () -> ResolverAnswer.read(answer.response(), plan.rules()))
                .recover(failure -> unknown("the resolver's answer settles nothing: " + failure.getMessage()));
    }

    private static <T> Future<T> unknown(String why) {
        return Future.failedFuture(why);
    }
}
