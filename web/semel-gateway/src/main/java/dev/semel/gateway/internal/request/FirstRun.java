package dev.semel.gateway.internal.request;

import dev.semel.Attempt;
import dev.semel.RefusedException;
import dev.semel.gateway.internal.GatewayLog;
import dev.semel.gateway.internal.config.SettingTable;
import dev.semel.gateway.internal.request.ResponseBuffer.BufferedResponse;
import dev.semel.gateway.internal.transport.Futures;
import dev.semel.gateway.internal.transport.UpstreamCall;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.MemoryBudget;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.http.internal.message.Request;
import dev.semel.http.internal.message.Response;
import dev.semel.http.internal.recording.ResponseCoding;
import dev.semel.http.internal.recording.ResponseRecorder;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends a protected request to the upstream, once. A failure to get a connection proves that nothing was sent.
 * After any later failure the outcome is unknown, and the request is never sent again.
 */
final class FirstRun {
    private static final String SAME_KEY = " The request may or may not have been carried out. Do not repeat it with a"
            + " new key: retry later with the same one.";

    private final Route route;
    private final ClientExchange exchange;
    private final Body body;
    private final MemoryBudget.Share share;
    private final Consumer<Response> timedOut;
    private Future<Void> upload = Future.succeededFuture();
    private boolean leaseExpired;
    private boolean upstreamLate;
    private @Nullable UpstreamCall call;
    private @Nullable BufferedResponse received;

    /** @param timedOut gets the client's answer once the upstream is late and the record is in doubt. The call continues. */
    FirstRun(Route route, ClientExchange exchange, Body body, MemoryBudget.Share share, Consumer<Response> timedOut) {
        this.route = route;
        this.exchange = exchange;
        this.body = body;
        this.share = share;
        this.timedOut = timedOut;
    }

    Future<StoredResponse> start(Attempt attempt) {
        Request request = exchange.request();
        Headers headers = ResponseCoding.offerReadable(route.rewriter().headers(exchange))
                .with(Headers.DOWNSTREAM_KEY, attempt.downstreamKey());
        Request forwarded = new Request(request.method(), request.path(), request.query(), headers);
        Future<UpstreamCall> opening = Futures.recover(
                route.protectedPool().open(request.method(), route.rewriter().target(request), headers), failure -> {
                    route.warnings().warn(request, "cannot reach the upstream", GatewayLog.reasonFor(failure));
                    throw ResponseRecorder.nothingHappened(attempt, "the upstream could not be reached");
                });
        return Futures.then(opening, opened -> send(attempt, opened))
                .map(response -> record(attempt, forwarded, response));
    }

    /** Gives the first caller the upstream's own response, or says why there is none. */
    Future<Void> answer(boolean keyIsFree) {
        BufferedResponse response = received;
        if (response != null) {
            share.shrinkTo(response.body().size());
            return response.whole()
                    ? exchange.send(response.response())
                    : exchange.stream(response.source(), response.body());
        }
        if (leaseExpired && keyIsFree) {
            return Future.failedFuture(ProblemException.of(RefusedException.Reason.STORE_UNAVAILABLE));
        }
        if (upstreamLate) {
            return exchange.send(timeoutResponse());
        }
        return exchange.send(
                keyIsFree
                        ? Problem.UPSTREAM_UNREACHABLE.response(
                                "The request was not sent, so nothing ran. Retry shortly with the same key.")
                        : Problem.OUTCOME_UNKNOWN.response("The service gave no complete answer." + SAME_KEY));
    }

    /** Lets the upstream finish reading and writing, so that a disconnected client does not abort its handler. */
    Future<Void> finish() {
        UpstreamCall opened = call;
        BufferedResponse response = received;
        if (opened == null) {
            return Future.succeededFuture();
        }
        Future<Void> rest = response == null
                ? Future.succeededFuture()
                : afterUpload(response.source().body().discard());
        return route.loop()
                .within(route.config().upstreamTimeout(), rest, TimeoutException::new)
                .onComplete(over -> opened.release());
    }

    private Future<Void> afterUpload(Future<Void> download) {
        return upload.isComplete() ? download : Future.join(upload, download).mapEmpty();
    }

    private Future<BufferedResponse> send(Attempt attempt, UpstreamCall opened) {
        if (!attempt.holdsLease()) {
            // Connecting can be slow, and the record may have been resolved meanwhile.
            leaseExpired = true;
            opened.release();
            throw ResponseRecorder.nothingHappened(attempt, "the lease ran out before the request was sent");
        }
        call = opened;
        Duration timeout = route.config().upstreamTimeout();
        int limit = route.config().rules().maxResponseBytes();
        ResponseBuffer buffer =
                new ResponseBuffer(route.loop(), share, limit, Duration.ofMillis(timeout.toMillis() / 2));
        Future<BufferedResponse> response = opened.response().compose(buffer::read);
        Runnable cancelTimeout = route.loop().after(timeout, () -> reportTimeout(attempt, timeout));
        upload = opened.send(body, exchange.length() >= 0 || exchange.isChunked());
        return route.loop()
                .within(timeout.plus(route.config().get(SettingTable.SETTLE)), response, TimeoutException::new)
                .onComplete(over -> cancelTimeout.run())
                .recover(failure -> {
                    buffer.stop();
                    opened.release();
                    throw ResponseRecorder.mayHaveHappened(
                            attempt, "the upstream gave no complete answer (" + GatewayLog.kindOf(failure) + ")");
                });
    }

    private void reportTimeout(Attempt attempt, Duration timeout) {
        upstreamLate = true;
        route.loop()
                .fromStage(attempt.markInDoubt("the upstream did not answer within " + timeout.toMillis() + " ms"))
                .onComplete(marked -> timedOut.accept(timeoutResponse()));
    }

    private static Response timeoutResponse() {
        return Problem.timedOut("The service did not answer in time." + SAME_KEY);
    }

    private StoredResponse record(Attempt attempt, Request forwarded, BufferedResponse response) {
        received = response;
        StoredResponse stored = route.recorder().record(attempt, forwarded, response.response(), response.whole());
        if (!stored.isReplayable() && route.config().rules().storesBody()) {
            route.warnings()
                    .warn(
                            exchange.request(),
                            "retries will get response-not-stored",
                            "the response to key " + attempt.key()
                                    + " is over the limit or did not fit in the buffer budget");
        }
        return stored;
    }
}
