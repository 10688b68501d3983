package dev.semel.gateway.internal.transport;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.WorkerExecutor;
import io.vertx.core.internal.ContextInternal;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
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
    private final Timers timers;

    public EventLoop(Context context, WorkerExecutor parsers) {
        this.context = (ContextInternal) context;
        this.parsers = parsers;
        this.timers = new Timers(this.context);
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

    /** Runs the task after the delay, unless the returned action cancels it first. Use both only on this loop. */
    public Runnable after(Duration delay, Runnable task) {
        return timers.after(delay, task);
    }

    public Future<Void> pause(Duration delay) {
        return Future.future(over -> after(delay, over::complete));
    }

    /** Runs the task once the loop has read its ready sockets and done what is already queued. From any thread. */
    public void runLater(Runnable task) {
        context.runOnContext(ignored -> task.run());
    }

    /** Starts the step on this loop, from any thread. */
    public <T> CompletionStage<T> start(Supplier<Future<T>> step) {
        CompletableFuture<T> result = new CompletableFuture<>();
        runLater(() -> Futures.catching(step).onComplete(result::complete, result::completeExceptionally));
        return result;
    }

    /** Returns a future that completes on this loop with another thread's result. */
    public <T> Future<T> fromStage(CompletionStage<T> stage) {
        return Future.fromCompletionStage(stage, context);
    }

    /** Parses a body of this size, off the loop if it is large. */
    public <T> Future<T> parse(long bytes, Supplier<T> parser) {
        return bytes <= INLINE_BYTES
                ? Futures.catching(() -> Future.succeededFuture(parser.get()))
                : parsers.executeBlocking(parser::get, false);
    }

    /** Makes a call that may block, off the loop. */
    <T> Future<T> blocking(Callable<T> call) {
        return context.executeBlocking(call, false);
    }
}
