package dev.semel.gateway.internal.transport;

import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Chains the steps of a request. Most steps are complete when they return, and Vert.x would still make, lock and notify
 * a new future for each.
 */
public final class Futures {
    private Futures() {}

    /** Does what {@link Future#compose(Function)} does. */
    public static <T, U> Future<U> then(Future<T> first, Function<T, Future<U>> next) {
        if (!first.succeeded()) {
            return first.compose(next);
        }
        try {
            return next.apply(first.result());
        } catch (Throwable thrown) {
            return Future.failedFuture(thrown);
        }
    }

    /** Does what {@link Future#recover} does. */
    public static <T> Future<T> recover(Future<T> first, Function<Throwable, Future<T>> fallback) {
        return first.succeeded() ? first : first.recover(fallback);
    }

    /** Turns whatever the step throws into a failed future. */
    public static <T> Future<T> catching(Supplier<Future<T>> step) {
        try {
            return step.get();
        } catch (Throwable thrown) {
            return Future.failedFuture(thrown);
        }
    }

    /** Repeats the step until it fails or returns false. The stack does not grow with the repetitions. */
    public static Future<Void> repeat(Supplier<Future<Boolean>> step) {
        Future<Boolean> more = repeatWhileReady(step);
        if (more.succeeded()) {
            return Future.succeededFuture();
        }
        Promise<Void> done = Promise.promise();
        more.onComplete(result -> afterStep(result, step, done));
        return done.future();
    }

    private static Future<Boolean> repeatWhileReady(Supplier<Future<Boolean>> step) {
        Future<Boolean> more = catching(step);
        while (more.succeeded() && more.result()) {
            more = catching(step);
        }
        return more;
    }

    private static void afterStep(AsyncResult<Boolean> more, Supplier<Future<Boolean>> step, Promise<Void> done) {
        if (more.failed()) {
            done.fail(more.cause());
        } else if (more.result()) {
            repeatWhileReady(step).onComplete(result -> afterStep(result, step, done));
        } else {
            done.complete();
        }
    }
}
