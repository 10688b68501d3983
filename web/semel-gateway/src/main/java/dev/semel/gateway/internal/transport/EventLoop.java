package dev.semel.gateway.internal.transport;

import io.vertx.core.AsyncResult;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.WorkerExecutor;
import io.vertx.core.internal.ContextInternal;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * One event loop, with timers and ways to move work to and from it. A request stays on the loop of its connection, and
 * so do its upstream connection and its timers, which is why the classes that serve it need no locks.
 */
public final class EventLoop {
    /** Up to this size, a body is quicker to parse than to hand to another thread. */
    private static final int INLINE_BYTES = 16 * 1024;

    private final ContextInternal context;
    private final WorkerExecutor parsers;

    public EventLoop(Context context, WorkerExecutor parsers) {
        this.context = (ContextInternal) context;
        this.parsers = parsers;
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
        Promise<Void> done = Promise.promise();
        repeat(step, done);
        return done.future();
    }

    private static void repeat(Supplier<Future<Boolean>> step, Promise<Void> done) {
        Future<Boolean> more = catching(step);
        while (more.succeeded() && more.result()) {
            more = catching(step);
        }
        more.onComplete(result -> afterStep(result, step, done));
    }

    private static void afterStep(AsyncResult<Boolean> more, Supplier<Future<Boolean>> step, Promise<Void> done) {
        if (more.failed()) {
            done.fail(more.cause());
        } else if (more.result()) {
            repeat(step, done);
        } else {
            done.complete();
        }
    }

    /** Returns the future's result, or fails with {@code timeoutError} if it takes longer than the limit. */
    public <T> Future<T> within(Duration limit, Future<T> future, Supplier<Throwable> timeoutError) {
        if (future.isComplete()) {
            return future;
        }
        Promise<T> first = Promise.promise();
        Runnable cancel = after(limit, () -> first.tryFail(timeoutError.get()));
        future.onComplete(result -> {
            cancel.run();
            if (result.succeeded()) {
                first.tryComplete(result.result());
            } else {
                first.tryFail(result.cause());
            }
        });
        return first.future();
    }

    /**
     * Runs the task after the delay, unless the returned action cancels it first. A request sets and cancels several,
     * so they use the loop's own queue. Vert.x's timers would use registries that all loops share.
     */
    public Runnable after(Duration delay, Runnable task) {
        ScheduledFuture<?> timer = context.nettyEventLoop()
                .schedule(() -> context.dispatch(task), Math.max(1, delay.toMillis()), TimeUnit.MILLISECONDS);
        return () -> timer.cancel(false);
    }

    public Future<Void> pause(Duration delay) {
        return Future.future(over -> after(delay, over::complete));
    }

    /** Runs the task once the loop has done what is already queued. */
    public void runLater(Runnable task) {
        context.runOnContext(ignored -> task.run());
    }

    /** Starts the step on this loop, from any thread. */
    public <T> CompletionStage<T> start(Supplier<Future<T>> step) {
        CompletableFuture<T> result = new CompletableFuture<>();
        runLater(() -> catching(step).onSuccess(result::complete).onFailure(result::completeExceptionally));
        return result;
    }

    /** Returns a future that completes on this loop with another thread's result. */
    public <T> Future<T> fromStage(CompletionStage<T> stage) {
        return Future.fromCompletionStage(stage, context);
    }

    /** Parses a body of this size, off the loop if it is large. */
    public <T> Future<T> parse(long bytes, Supplier<T> parser) {
        return bytes <= INLINE_BYTES
                ? catching(() -> Future.succeededFuture(parser.get()))
                : parsers.executeBlocking(parser::get, false);
    }

    /** Makes a call that may block, off the loop. */
    <T> Future<T> blocking(Callable<T> call) {
        return context.executeBlocking(call, false);
    }
}
