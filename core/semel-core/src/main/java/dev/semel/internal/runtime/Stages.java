package dev.semel.internal.runtime;

import dev.semel.internal.Causes;
import dev.semel.store.StoreException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Small additions to {@link CompletionStage}. */
public final class Stages {
    private Stages() {}

    /** Returns a copy of the stage that {@code start} returns, or a stage that has failed with whatever it threw. */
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

    /** Returns a failed stage that says that a write may have been applied, whatever {@code failure} says. */
    public static <V> CompletableFuture<V> failedAsUnknown(Throwable failure) {
        Throwable cause = Causes.unwrap(failure);
        return CompletableFuture.failedFuture(
                new StoreException(StoreException.Kind.UNKNOWN, String.valueOf(cause.getMessage()), cause));
    }

    /** Returns what a failure says about the write that it ended. */
    public static StoreException.Kind kindOf(Throwable failure) {
        return Causes.unwrap(failure) instanceof StoreException known ? known.kind() : StoreException.Kind.UNKNOWN;
    }
}
