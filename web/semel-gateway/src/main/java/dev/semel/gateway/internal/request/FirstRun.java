package dev.semel.gateway.internal.request;

import dev.semel.Attempt;
import dev.semel.RefusedException;
import dev.semel.gateway.internal.GatewayLog;
import dev.semel.gateway.internal.config.SettingTable;
import dev.semel.gateway.internal.transport.UpstreamCall;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.limit.MemoryBudget;
import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.http.internal.message.Request;
import dev.semel.http.internal.message.Response;
import dev.semel.http.internal.recording.ResponseCoding;
import dev.semel.http.internal.recording.ResponseRecorder;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The work of a protected request: one trip to the upstream. A failure to get a connection proves that nothing left.
 * Any failure after that leaves the outcome open, and the request is never sent again.
 */
final class FirstRun {
    private static final String SAME_KEY = " The request may or may not have been carried out. Do not repeat it with a"
            + " new key: retry later with the same one.";

    private final Route route;
    private final ClientExchange exchange;
    private final Body body;
    private final MemoryBudget.Share share;
    private final Promise<Response> timedOut = Promise.promise();
    private Future<Void> upload = Future.succeededFuture();
    private boolean lapsed;
    private boolean late;
    private @Nullable UpstreamCall call;
    private @Nullable BufferedResponse received;

    FirstRun(Route route, ClientExchange exchange, Body body, MemoryBudget.Share share) {
        this.route = route;
        this.exchange = exchange;
        this.body = body;
        this.share = share;
    }

    Future<StoredResponse> start(Attempt attempt) {
        Request request = exchange.request();
        Headers headers = ResponseCoding.offerReadable(route.forwarding().headers(exchange))
                .with(Headers.DOWNSTREAM_KEY, attempt.downstreamKey());
        Request forwarded = new Request(request.method(), request.path(), request.query(), headers);
        return route.upstream()
                .open(request.method(), route.forwarding().target(request), headers)
                .recover(failure -> {
                    route.warnings().warn(request, "cannot reach the upstream", GatewayLog.reasonFor(failure));
                    throw ResponseRecorder.nothingHappened(attempt, "the upstream could not be reached");
                })
                .compose(opened -> send(attempt, opened))
                .map(response -> record(attempt, forwarded, response));
    }

    /** The client's answer, once the upstream is late and the record is in doubt. The work goes on listening. */
    Future<Response> timedOut() {
        return timedOut.future();
    }

    /** Gives the first caller the upstream's own response, or says why there is none. */
    Future<Void> answer(boolean keyIsFree) {
        BufferedResponse response = received;
        if (response != null) {
            share.shrinkTo(response.body().size());
            return response.whole()
                    ? exchange.send(response.response())
                    : exchange.stream(response.incoming(), response.body());
        }
        if (lapsed && keyIsFree) {
            return Future.failedFuture(ProblemException.of(RefusedException.Reason.STORE_UNAVAILABLE));
        }
        if (late) {
            return exchange.send(tooLate());
        }
        return exchange.send(
                keyIsFree
                        ? Problem.UPSTREAM_UNREACHABLE.response(
                                "The request was not sent, so nothing ran. Retry shortly with the same key.")
                        : Problem.OUTCOME_UNKNOWN.response("The service gave no complete answer." + SAME_KEY));
    }

    /** Lets the upstream finish reading and writing, so that a client that left does not break off its handler. */
    Future<Void> finish() {
        UpstreamCall opened = call;
        BufferedResponse response = received;
        if (opened == null) {
            return Future.succeededFuture();
        }
        Future<Void> rest = response == null
                ? Future.succeededFuture()
                : Future.join(upload, response.incoming().body().discard()).mapEmpty();
        return route.loop()
                .within(route.plan().upstreamTimeout(), rest, TimeoutException::new)
                .onComplete(over -> opened.release());
    }

    private Future<BufferedResponse> send(Attempt attempt, UpstreamCall opened) {
        if (!attempt.holdsLease()) {
            // Connecting can be slow, and the record may have been resolved meanwhile.
            lapsed = true;
            opened.release();
            throw ResponseRecorder.nothingHappened(attempt, "the lease ran out before the request was sent");
        }
        call = opened;
        Duration timeout = route.plan().upstreamTimeout();
        int limit = route.plan().rules().maxResponseBytes();
        ResponseBuffer buffer = new ResponseBuffer(route.loop(), share, limit, timeout.dividedBy(2));
        Future<BufferedResponse> response = opened.response().compose(buffer::read);
        Runnable cancelTimeout = route.loop().after(timeout, () -> giveUpWaiting(attempt, timeout));
        upload = opened.send(body, exchange.length() >= 0 || exchange.isChunked());
        return route.loop()
                .within(timeout.plus(route.plan().get(SettingTable.SETTLE)), response, TimeoutException::new)
                .onComplete(over -> cancelTimeout.run())
                .recover(failure -> {
                    buffer.stop();
                    opened.release();
                    throw ResponseRecorder.mayHaveHappened(
                            attempt, "the upstream gave no complete answer (" + GatewayLog.kindOf(failure) + ")");
                });
    }

    private void giveUpWaiting(Attempt attempt, Duration timeout) {
        late = true;
        route.loop()
                .adopt(attempt.markInDoubt("the upstream did not answer within " + timeout.toMillis() + " ms"))
                .onComplete(marked -> timedOut.complete(tooLate()));
    }

    private static Response tooLate() {
        return Problem.timedOut("The service did not answer in time." + SAME_KEY);
    }

    private StoredResponse record(Attempt attempt, Request forwarded, BufferedResponse response) {
        received = response;
        StoredResponse stored = route.recorder().record(attempt, forwarded, response.response(), response.whole());
        if (!stored.isReplayable() && route.plan().rules().storesBody()) {
            route.warnings()
                    .warn(
                            exchange.request(),
                            "retries will get response-not-stored",
                            "the response to key " + attempt.key() + " is over the limit or found no room in memory");
        }
        return stored;
    }
}
