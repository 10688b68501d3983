package dev.semel.internal.memory;

import static dev.semel.store.StoreException.Kind.NOT_APPLIED;

import dev.semel.store.StoreException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a memory store's operations one at a time, which makes each atomic, and returns their results as stages. */
public final class MemoryLock {
    // Not a monitor, which would pin a waiting virtual thread to its carrier.
    private final ReentrantLock lock = new ReentrantLock();
    private volatile boolean closed;

    /** An operation must throw, if at all, before it changes anything that a caller could see. */
    public <T extends @Nullable Object> CompletionStage<T> run(Supplier<T> operation) {
        if (closed) {
            return CompletableFuture.failedFuture(new StoreException(NOT_APPLIED, "The memory store is closed"));
        }
        lock.lock();
        try {
            return CompletableFuture.completedFuture(operation.get());
        } catch (StoreException e) {
            return CompletableFuture.failedFuture(e);
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(
                    new StoreException(NOT_APPLIED, "The memory store refused the call: " + e.getMessage(), e));
        } finally {
            lock.unlock();
        }
    }

    public void close() {
        closed = true;
    }
}
