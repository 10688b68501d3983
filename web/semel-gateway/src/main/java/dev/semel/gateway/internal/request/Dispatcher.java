package dev.semel.gateway.internal.request;

import dev.semel.gateway.internal.GatewayLog;
import dev.semel.gateway.internal.config.SettingTable;
import dev.semel.gateway.internal.transport.EventLoop;
import dev.semel.http.internal.admission.Admission;
import dev.semel.http.internal.admission.BodyKey;
import dev.semel.http.internal.control.ControlRequest;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.http.internal.message.Request;
import io.vertx.core.Future;
import io.vertx.core.VertxException;
import java.util.Optional;

/** Sends each request its way: to the status route, through the engine, or straight to the upstream. */
public final class Dispatcher {
    private final Router routes;
    private final ControlRoutes controlRoutes;
    private final GatewayState shared;

    public Dispatcher(Router routes, GatewayState shared) {
        this.routes = routes;
        this.controlRoutes = new ControlRoutes(routes);
        this.shared = shared;
    }

    /** Ends when the response is out. Fails if it could not be sent whole, and the connection must then be closed. */
    public Future<Void> serve(ClientExchange exchange) {
        return EventLoop.guarded(() -> dispatch(exchange))
                .recover(failure -> refuse(exchange, failure))
                .onFailure(failure -> logBrokenOff(exchange.request(), failure));
    }

    private Future<Void> dispatch(ClientExchange exchange) {
        Request request = exchange.request();
        Optional<ControlRequest> control = ControlRequest.parse(request);
        if (control.isPresent()) {
            return controlRoutes.answer(control.get()).compose(exchange::send);
        }
        Route route = routes.find(request.method(), request.path());
        route.forwarding().check(request);
        BodyKey bodyKey = route.plan().find(SettingTable.KEY_POINTER);
        if (bodyKey != null && Admission.canProtect(request)) {
            return new ProtectedRequest(route, exchange, shared).serve(bodyKey);
        }
        Optional<String> key = route.admission().key(request);
        return key.isPresent()
                ? new ProtectedRequest(route, exchange, shared).serve(key.get())
                : new UnprotectedRequest(route, exchange).serve();
    }

    private Future<Void> refuse(ClientExchange exchange, Throwable failure) {
        if (!(failure instanceof ProblemException refusal) || exchange.hasAnswered()) {
            return Future.failedFuture(failure);
        }
        String event = "refused as " + refusal.problem().code();
        if (refusal.problem() == Problem.STORE_UNAVAILABLE || refusal.problem() == Problem.OVERLOADED) {
            Throwable cause = refusal.getCause();
            shared.warnings()
                    .warn(
                            exchange.request(),
                            event,
                            cause == null ? "nothing ran" : String.valueOf(cause.getMessage()));
        } else {
            GatewayLog.debug(exchange.request(), event);
        }
        return exchange.send(refusal.response());
    }

    /** Peers hang up and stall all the time. Any other unchecked exception is a fault of the gateway's own. */
    private void logBrokenOff(Request request, Throwable failure) {
        boolean network =
                failure instanceof VertxException || !(failure instanceof RuntimeException || failure instanceof Error);
        if (network) {
            GatewayLog.debug(request, "broken off: " + GatewayLog.kindOf(failure));
        } else {
            StackTraceElement[] trace = failure.getStackTrace();
            shared.warnings()
                    .warn(
                            request,
                            "broken off",
                            GatewayLog.kindOf(failure) + (trace.length > 0 ? " at " + trace[0] : ""));
        }
    }
}
