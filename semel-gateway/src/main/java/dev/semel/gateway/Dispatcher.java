package dev.semel.gateway;

import dev.semel.Call;
import dev.semel.Operation;
import dev.semel.RefusedException;
import dev.semel.http.internal.Problem;
import dev.semel.http.internal.Refusal;
import dev.semel.http.internal.Replies;
import dev.semel.http.internal.Request;
import dev.semel.http.internal.Response;
import dev.semel.http.internal.StatusRoute;
import io.vertx.core.Future;
import io.vertx.core.VertxException;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;

/** Sends each request its way: to the status route, through the engine, or straight to the upstream. */
final class Dispatcher {
    private final Route route;
    private final Shared shared;

    Dispatcher(Route route, Shared shared) {
        this.route = route;
        this.shared = shared;
    }

    /** Ends when the response is out. Fails if it could not be sent whole, and the connection must then be closed. */
    Future<Void> serve(Exchange exchange) {
        return Loop.guarded(() -> dispatch(exchange))
                .recover(failure -> refuse(exchange, failure))
                .onFailure(failure -> logBrokenOff(exchange.request(), failure));
    }

    private Future<Void> dispatch(Exchange exchange) {
        Request request = exchange.request();
        Optional<String> queried = StatusRoute.key(request);
        if (queried.isPresent()) {
            return status(call(queried.get(), request)).compose(exchange::send);
        }
        route.forwarding().check(request);
        Optional<String> key = route.admission().key(request);
        return key.isPresent()
                ? new ProtectedRequest(route, exchange, shared).serve(call(key.get(), request))
                : new PassThrough(route, exchange).serve();
    }

    private Call call(String key, Request request) {
        return route.identity().identify(Call.of(key), request.headers());
    }

    private Future<Response> status(Call call) {
        CompletionStage<Response> answer =
                route.operation().statusAsync(call, Operation.inline()).thenApply(StatusRoute::response);
        return route.loop().adopt(answer).recover(failure -> {
            Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
            return Future.failedFuture(cause instanceof RefusedException refused ? Replies.refusal(refused) : failure);
        });
    }

    private static Future<Void> refuse(Exchange exchange, Throwable failure) {
        if (!(failure instanceof Refusal refusal) || exchange.hasAnswered()) {
            return Future.failedFuture(failure);
        }
        String event = "refused as " + refusal.problem().code();
        if (refusal.problem() == Problem.STORE_UNAVAILABLE || refusal.problem() == Problem.OVERLOADED) {
            Throwable cause = refusal.getCause();
            Log.warn(exchange.request(), cause == null ? event : event + ": " + cause.getMessage());
        } else {
            Log.debug(exchange.request(), event);
        }
        return exchange.send(refusal.response());
    }

    /** Peers hang up and stall all the time. Any other unchecked exception is a fault of the gateway's own. */
    private static void logBrokenOff(Request request, Throwable failure) {
        boolean network =
                failure instanceof VertxException || !(failure instanceof RuntimeException || failure instanceof Error);
        if (network) {
            Log.debug(request, "broken off: " + Log.kindOf(failure));
        } else {
            StackTraceElement[] trace = failure.getStackTrace();
            Log.warn(request, "broken off: " + Log.kindOf(failure) + (trace.length > 0 ? " at " + trace[0] : ""));
        }
    }
}
