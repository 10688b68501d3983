package dev.semel.redis.internal.command;

import static dev.semel.store.StoreException.Kind.NOT_APPLIED;
import static dev.semel.store.StoreException.Kind.NO_ROOM;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.redis.internal.protocol.Failures;
import dev.semel.store.StoreException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Limits the bytes that wait for the server, and turns every failure of a call into a store exception. */
public final class CallLimiter {
    static final int MAX_PAYLOAD_BYTES = 64 << 20;
    static final int MAX_WAITING_BYTES = 128 << 20;

    /** What a call counts beyond its payload: the longest header. So at most 32,768 calls wait. */
    static final int CALL_BYTES = 4096;

    private final AtomicLong waitingBytes = new AtomicLong();
    private final AtomicBoolean closed = new AtomicBoolean();

    public <T extends @Nullable Object> CompletionStage<T> admit(Supplier<CompletableFuture<T>> call) {
        return admit(0, call);
    }

    /** Starts the call if there is room. The call may throw only before it has sent anything. */
    public <T extends @Nullable Object> CompletionStage<T> admit(
            long payloadBytes, Supplier<CompletableFuture<T>> call) {
        if (closed.get()) {
            return failedFuture(Failures.closed());
        }
        if (payloadBytes > MAX_PAYLOAD_BYTES) {
            return failedFuture(new StoreException(
                    NO_ROOM, "The Redis store keeps payloads of up to 64 MiB, not " + payloadBytes + " bytes"));
        }
        long weight = CALL_BYTES + payloadBytes;
        if (waitingBytes.addAndGet(weight) > MAX_WAITING_BYTES) {
            waitingBytes.addAndGet(-weight);
            return failedFuture(
                    Failures.notApplied("Too many calls are waiting for Redis. Check the server, and try again."));
        }
        CompletableFuture<T> result = new CompletableFuture<>();
        start(call).whenComplete((value, failure) -> {
            waitingBytes.addAndGet(-weight);
            if (failure == null) {
                result.complete(value);
            } else {
                result.completeExceptionally(Failures.classify(failure));
            }
        });
        return result;
    }

    /** Returns false if it was closed already. */
    public boolean close() {
        return closed.compareAndSet(false, true);
    }

    private static <T extends @Nullable Object> CompletionStage<T> start(Supplier<CompletableFuture<T>> call) {
        try {
            return call.get();
        } catch (StoreException e) {
            return failedFuture(e);
        } catch (RuntimeException e) {
            return failedFuture(
                    new StoreException(NOT_APPLIED, "The Redis store refused the call: " + e.getMessage(), e));
        }
    }
}
