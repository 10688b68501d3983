package dev.semel.gateway.internal.request;

import dev.semel.gateway.internal.GatewayLog;
import dev.semel.gateway.internal.config.SettingTable;
import dev.semel.gateway.internal.transport.BodyCopier;
import dev.semel.gateway.internal.transport.BodyReader;
import dev.semel.gateway.internal.transport.Futures;
import dev.semel.gateway.internal.transport.UpstreamCall;
import dev.semel.gateway.internal.transport.UpstreamResponse;
import dev.semel.http.internal.admission.Admission;
import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.http.internal.message.Request;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.NetSocket;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** An unprotected request. It streams both ways, takes no budget and never touches the store. */
final class UnprotectedRequest {
    private final Route route;
    private final ClientExchange exchange;
    private final Request request;
    private final boolean webSocket;

    /** Why the gateway itself aborted the upload, if it did. */
    private @Nullable Throwable abortCause;

    private Runnable cancelTimeout = () -> {};

    UnprotectedRequest(Route route, ClientExchange exchange) {
        this.route = route;
        this.exchange = exchange;
        this.request = exchange.request();
        this.webSocket = request.method().equals("GET")
                && request.headers().tokens("Connection").contains("upgrade")
                && request.headers().tokens("Upgrade").contains("websocket")
                && !hasBody();
    }

    Future<Void> serve() {
        if (route.config().isWebhook() && route.config().rules().requiresKey() && Admission.canProtect(request)) {
            throw Problem.KEY_MISSING.refusal("This delivery has no event ID where the gateway's route looks for one.");
        }
        Future<UpstreamCall> call =
                route.unprotectedPool().open(request.method(), route.rewriter().target(request), headers());
        return Futures.then(Futures.recover(call, this::unreachable), this::relay);
    }

    private Headers headers() {
        Headers headers = route.rewriter().headers(exchange);
        if (webSocket) {
            return withUpgrade(headers);
        }
        long length = exchange.length();
        return length < 0 ? headers : headers.with("Content-Length", Long.toString(length));
    }

    private Future<UpstreamCall> unreachable(Throwable failure) {
        route.warnings().warn(request, "cannot reach the upstream", GatewayLog.reasonFor(failure));
        throw Problem.UPSTREAM_UNREACHABLE.refusal("The request was not sent, so nothing ran. Retry shortly.");
    }

    private Future<Void> relay(UpstreamCall call) {
        exchange.whenClosed(call::release);
        Future<Void> upload = Futures.recover(upload(call), failure -> Future.succeededFuture());
        upload.onComplete((sent, never) -> startTimeout(call));
        return call.response().transform((response, failure) -> {
            cancelTimeout.run();
            Future<Void> answered = Futures.catching(() -> failure == null ? answer(response) : unanswered(failure));
            return Futures.then(answered, sent -> upload).onComplete((over, unsent) -> call.release());
        });
    }

    /** The upstream may answer before the upload ends, but its timeout starts only then. */
    private void startTimeout(UpstreamCall call) {
        if (!call.response().isComplete()) {
            cancelTimeout =
                    route.loop().after(route.config().upstreamTimeout(), () -> abort(call, new TimeoutException()));
        }
    }

    private Future<Void> upload(UpstreamCall call) {
        if (webSocket) {
            call.upgrade();
            return Future.succeededFuture();
        }
        if (!hasBody()) {
            return call.end();
        }
        Optional<Buffer> whole = exchange.isChunked() ? Optional.empty() : exchange.takeBody();
        if (whole.isPresent()) {
            return withinTimeout(call, call.end(whole.get()));
        }
        call.begin();
        return BodyCopier.copy(() -> read(call), piece -> withinTimeout(call, call.write(piece)))
                .compose(sent -> call.end());
    }

    private Future<Optional<Buffer>> read(UpstreamCall call) {
        Future<Optional<Buffer>> piece = exchange.read(route.config().get(SettingTable.CLIENT_TIMEOUT));
        return piece.onFailure(failure -> abort(call, failure));
    }

    /** A failed write needs no handling: the upstream has closed, and may have answered first. */
    private Future<Void> withinTimeout(UpstreamCall call, Future<Void> write) {
        return route.loop().within(route.config().upstreamTimeout(), write, () -> {
            TimeoutException stalled = new TimeoutException();
            abort(call, stalled);
            return stalled;
        });
    }

    private void abort(UpstreamCall call, Throwable cause) {
        if (abortCause == null) {
            abortCause = cause;
        }
        call.release();
    }

    private Future<Void> answer(UpstreamResponse response) {
        if (response.status() != 101) {
            return exchange.stream(response, Body.EMPTY);
        }
        return exchange.switchProtocols(withUpgrade(response.headers().endToEnd()))
                .compose(client -> tunnel(client, response));
    }

    /** Copies bytes, not frames, so that extensions and subprotocols stay between the two ends. */
    private Future<Void> tunnel(NetSocket client, UpstreamResponse response) {
        Future<Void> up = BodyCopier.copy(
                new BodyReader(route.loop(), client)::next, response.head().netSocket()::write);
        Future<Void> down = BodyCopier.copy(response.body()::next, client::write);
        return Future.<Void>future(over -> {
                    up.onComplete(end -> over.tryComplete());
                    down.onComplete(end -> over.tryComplete());
                })
                .onComplete(over -> client.close());
    }

    private Future<Void> unanswered(Throwable failure) {
        if (exchange.isClosed()) {
            return Future.failedFuture(failure);
        }
        if (abortCause instanceof ProblemException slowClient) {
            return Future.failedFuture(slowClient);
        }
        String advice = " The request had no idempotency key in effect, and may or may not have been carried out.";
        if (abortCause instanceof TimeoutException) {
            route.warnings()
                    .warn(
                            request,
                            "the upstream did not answer in time",
                            "waited " + route.config().upstreamTimeout().toMillis() + " ms");
            return exchange.send(Problem.timedOut("The service did not answer in time." + advice));
        }
        route.warnings().warn(request, "the upstream did not answer", GatewayLog.kindOf(failure));
        return exchange.send(Problem.OUTCOME_UNKNOWN.response("The service gave no valid response." + advice));
    }

    private boolean hasBody() {
        return exchange.length() > 0 || exchange.isChunked();
    }

    private static Headers withUpgrade(Headers headers) {
        return headers.with("Connection", "Upgrade").with("Upgrade", "websocket");
    }
}
