package dev.semel.gateway.internal.request;

import dev.semel.Doubt;
import dev.semel.Inquiry;
import dev.semel.Resolution;
import dev.semel.gateway.internal.GatewayLog;
import dev.semel.gateway.internal.ThrottledWarnings;
import dev.semel.gateway.internal.config.RouteConfig;
import dev.semel.gateway.internal.config.ServerUrl;
import dev.semel.gateway.internal.config.SettingTable;
import dev.semel.gateway.internal.request.ResponseBuffer.BufferedResponse;
import dev.semel.gateway.internal.transport.EventLoop;
import dev.semel.gateway.internal.transport.UpstreamCall;
import dev.semel.gateway.internal.transport.UpstreamPool;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.caller.CallerIdentifier;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.MemoryBudget;
import dev.semel.http.internal.message.Request;
import dev.semel.http.internal.recording.ResolverAnswer;
import io.vertx.core.Future;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;

/** Asks the service whether a request in doubt took effect. Without a clear answer, it stays in doubt. */
record RemoteResolver(
        EventLoop loop, UpstreamPool pool, ServerUrl url, RouteConfig config, ThrottledWarnings warnings) {
    private static final List<String> TRACE_HEADERS = List.of("traceparent", "tracestate", "b3");

    /** Returns the policy for one retry. It sends the retry's credentials and trace. The share holds the answer. */
    Doubt<StoredResponse> policyFor(Request retry, CallerIdentifier identifier, MemoryBudget.Share share) {
        return Doubt.askAsync(
                inquiry -> ask(inquiry, retry, headersFrom(retry, identifier), share), config.get(SettingTable.SETTLE));
    }

    /** Asks from any thread, with these headers of the caller's and the route's own. The request is for the log. */
    CompletionStage<Resolution<StoredResponse>> ask(
            Inquiry inquiry, Request request, Headers fromCaller, MemoryBudget.Share share) {
        return loop.start(() -> send(inquiry, fromCaller, share).otherwise(failure -> {
            warnings.warn(request, "stays in doubt", "key " + inquiry.key() + ": " + failure.getMessage());
            return Resolution.unknown();
        }));
    }

    private static Headers headersFrom(Request retry, CallerIdentifier identifier) {
        Headers headers = identifier.credentials(retry.headers());
        for (String name : TRACE_HEADERS) {
            for (String value : retry.headers().all(name)) {
                headers = headers.with(name, value);
            }
        }
        return headers;
    }

    private Future<Resolution<StoredResponse>> send(Inquiry inquiry, Headers fromCaller, MemoryBudget.Share share) {
        Headers headers = fromCaller
                .with("Host", url.authority())
                .with("Accept", "application/json")
                .with("Cache-Control", "no-cache")
                .with(Headers.DOWNSTREAM_KEY, inquiry.downstreamKey());
        return pool.open(
                        "GET",
                        target(inquiry.key()),
                        config.get(SettingTable.RESOLVER_HEADER).addTo(headers))
                .recover(failure -> unknown("cannot reach the resolver: " + GatewayLog.reasonFor(failure)))
                .compose(call -> fetch(call, share)
                        .recover(failure ->
                                unknown("the resolver gave no complete answer: " + GatewayLog.kindOf(failure))))
                .compose(this::interpret);
    }

    private String target(String key) {
        String path = url.path().isEmpty() ? "/" : url.path();
        String query = url.query() == null || url.query().isEmpty() ? "" : url.query() + "&";
        return path + "?" + query + "key="
                + URLEncoder.encode(key, StandardCharsets.UTF_8).replace("+", "%20");
    }

    /** Stops reading as soon as the answer is too large, and waits for memory for half of the timeout. */
    private Future<BufferedResponse> fetch(UpstreamCall call, MemoryBudget.Share share) {
        Duration timeout = config.resolverTimeout();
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
            return unknown("the resolver's answer is larger than 1 MiB, or did not fit in the buffer budget");
        }
        int status = answer.response().status();
        if (status == 401 || status == 403) {
            return unknown("the resolver's status is " + status
                    + ". If the gateway needs a credential of its own there, give it resolver-header");
        }
        return loop.parse(answer.body().size(), () -> ResolverAnswer.read(answer.response(), config.rules()))
                .recover(failure -> unknown("the resolver's answer cannot be used: " + failure.getMessage()));
    }

    private static <T> Future<T> unknown(String why) {
        return Future.failedFuture(why);
    }
}
