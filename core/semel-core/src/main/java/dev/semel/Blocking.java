package dev.semel;

import dev.semel.internal.Threads;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Waits for the store on the caller's thread. */
public final class Blocking {
    private Blocking() {}

    /**
     * The answer to a request that ends in bounded time. An interrupt does not cut the wait short, because a write's
     * fate must be known, and stays set.
     *
     * @throws StoreUnavailableException if the request failed
     */
    public static <V> V await(CompletableFuture<V> request) {
        Threads.beforeBlocking(request::isDone);
        try {
            return request.join();
        } catch (CompletionException e) {
            throw StoreUnavailableException.of(e);
        }
    }
}
