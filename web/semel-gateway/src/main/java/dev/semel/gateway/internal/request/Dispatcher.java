package dev.semel.gateway.internal.request;

import dev.semel.gateway.internal.GatewayLog;
import dev.semel.gateway.internal.config.SettingTable;
import dev.semel.gateway.internal.transport.Futures;
import dev.semel.http.internal.admission.Admission;
import dev.semel.http.internal.admission.BodyKey;
import dev.semel.http.internal.control.ControlRequest;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.http.internal.message.Request;
import io.vertx.core.Future;
import io.vertx.core.VertxException;
import java.util.Optional;

/** Passes each request to a control route, to the engine, or straight to the upstream. */
public final class Dispatcher {
    private final Router router;
    private final ControlRoutes controlRoutes;
    private final GatewayState state;

    public Dispatcher(Router router, GatewayState state) {
        this.router = router;
        this.controlRoutes = new ControlRoutes(router, state.cancellations());
        this.state = state;
    }

    /** Completes when the response is sent. Fails if it was not sent whole: then close the connection. */
    public Future<Void> serve(ClientExchange exchange) {
        return Futures.recover(
                Futures.catching(() -> dispatch(exchange)),
                failure -> Futures.catching(() -> refuse(exchange, failure))
                        .onFailure(unsent -> logAborted(exchange.request(), unsent)));
    }

    private Future<Void> dispatch(ClientExchange exchange) {
        Request request = exchange.request();
        Optional<ControlRequest> control = ControlRequest.parse(request);
        if (control.isPresent()) {
            return controlRoutes.answer(control.get()).compose(exchange::send);
        }
        Route route = router.find(request.method(), request.path());
        route.rewriter().check(request);
        BodyKey bodyKey = route.config().find(SettingTable.KEY_POINTER);
        if (bodyKey != null && Admission.canProtect(request)) {
            return new ProtectedRequest(route, exchange, state).serve(bodyKey);
        }
        Optional<String> key = route.admission().key(request);
        return key.isPresent()
                ? new ProtectedRequest(route, exchange, state).serve(key.get())
                : new UnprotectedRequest(route, exchange).serve();
    }

    private Future<Void> refuse(ClientExchange exchange, Throwable failure) {
        if (!(failure instanceof ProblemException refusal) || exchange.hasAnswered()) {
            return Future.failedFuture(failure);
        }
        String event = "refused as " + refusal.problem().code();
        if (refusal.problem() == Problem.STORE_UNAVAILABLE || refusal.problem() == Problem.OVERLOADED) {
            Throwable cause = refusal.getCause();
            state.warnings()
                    .warn(
                            exchange.request(),
                            event,
                            cause == null ? "nothing ran" : String.valueOf(cause.getMessage()));
        } else {
            GatewayLog.debug(exchange.request(), event);
        }
        return exchange.send(refusal.response());
    }

    /** It is normal that peers disconnect or stall. Any other unchecked exception is a bug in the gateway. */
    private void logAborted(Request request, Throwable failure) {
        boolean network =
                failure instanceof VertxException || !(failure instanceof RuntimeException || failure instanceof Error);
        if (network) {
            GatewayLog.debug(request, "aborted: " + GatewayLog.kindOf(failure));
        } else {
            StackTraceElement[] trace = failure.getStackTrace();
            state.warnings()
                    .warn(request, "aborted", GatewayLog.kindOf(failure) + (trace.length > 0 ? " at " + trace[0] : ""));
        }
    }
}
