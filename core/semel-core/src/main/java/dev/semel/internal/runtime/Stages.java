package dev.semel.internal.runtime;

import dev.semel.internal.Checks;
import dev.semel.internal.Threads;
import dev.semel.store.StoreException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;

/** The few things that {@link CompletionStage} leaves out. */
public final class Stages {
    private Stages() {}

    /** The stage that {@code start} returns, or one that has failed with whatever it threw. */
    public static <V> CompletableFuture<V> start(Callable<? extends CompletionStage<V>> start) {
        CompletableFuture<V> copy = new CompletableFuture<>();
        try {
            start.call().whenComplete((value, failure) -> {
                if (failure == null) {
                    copy.complete(value);
                } else {
                    copy.completeExceptionally(failure);
                }
            });
        } catch (Throwable thrown) {
            copy.completeExceptionally(thrown);
        }
        return copy;
    }

    /** Starts a request to the store, and fails it as unknown if no answer comes in time. The request itself goes on. */
    public static <V> CompletableFuture<V> within(Duration timeout, Callable<? extends CompletionStage<V>> request) {
        CompletableFuture<V> answer = start(request);
        if (!answer.isDone()) {
            Future<?> timer = Threads.after(
                    timeout,
                    () -> answer.completeExceptionally(new StoreException(
                            StoreException.Kind.UNKNOWN, "The store did not answer within " + Checks.spell(timeout))));
            answer.whenComplete((value, failure) -> timer.cancel(false));
        }
        return answer;
    }

    /** The exception that a stage failed with, out of its wrappers. */
    public static Throwable causeOf(Throwable failure) {
        Throwable cause = failure.getCause();
        return failure instanceof CompletionException && cause != null ? causeOf(cause) : failure;
    }

    /** What a failure says of the write that it ended. */
    public static StoreException.Kind kindOf(Throwable failure) {
        return causeOf(failure) instanceof StoreException known ? known.kind() : StoreException.Kind.UNKNOWN;
    }
}
