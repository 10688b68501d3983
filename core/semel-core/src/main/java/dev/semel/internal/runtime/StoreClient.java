package dev.semel.internal.runtime;

import dev.semel.StoreUnavailableException;
import dev.semel.internal.BackOff;
import dev.semel.internal.Causes;
import dev.semel.internal.DurationText;
import dev.semel.internal.WaitingThread;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.FormatException;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Supplier;

/**
 * Sends one Semel's requests to its store: each with a timeout, and timed for the listeners.
 *
 * @param direct the store itself, whose requests are not subject to the timeout
 * @param timeout how long one request may take
 */
public record StoreClient(Store direct, Duration timeout, Scheduler scheduler, Events events) {
    private static final Duration FIRST_RETRY_PAUSE = Duration.ofMillis(20);
    private static final Duration MAX_RETRY_PAUSE = Duration.ofSeconds(1);

    /** Returns how long a caller waits for its outcome to be stored: long enough for one request to fail first. */
    public Duration writeTimeout() {
        return timeout.plus(timeout);
    }

    /** Runs {@code retry} after a pause that grows with the number of earlier pauses. */
    public void retryLater(int earlierPauses, Runnable retry) {
        Duration pause = BackOff.doubled(FIRST_RETRY_PAUSE, MAX_RETRY_PAUSE, earlierPauses);
        scheduler.after(BackOff.withJitter(pause, scheduler.random()), retry);
    }

    /** Reads and decodes a record. */
    public CompletableFuture<Optional<DecodedRecord>> read(RecordId id) {
        return send(() -> timed("read", () -> direct.read(id))).thenApply(found -> found.map(this::decode));
    }

    /** Reads a record and {@linkplain #await waits} for it. One whose key was freed reads as absent. */
    public Optional<DecodedRecord> readPresent(RecordId id) {
        return await(awaited(() -> read(id))).filter(DecodedRecord::isPresent);
    }

    /** Reads a record only to learn whether it is this node's. One that this version cannot decode reads as absent. */
    public CompletableFuture<Optional<DecodedRecord>> readIfDecodable(RecordId id) {
        return read(id).exceptionallyCompose(failure -> Causes.unwrap(failure) instanceof FormatException
                ? CompletableFuture.completedFuture(Optional.empty())
                : CompletableFuture.failedFuture(failure));
    }

    /** Claims a record. There is no timeout here, because the sender needs even a late answer. */
    public CompletionStage<Optional<StoredRecord>> claim(Write write) {
        return timed("claim", () -> direct.claim(write));
    }

    /** Overwrites a record that still has {@code stamp}. As with {@link #claim}, the sender sets the timeout. */
    public CompletionStage<Boolean> replace(long stamp, Write write) {
        return timed("replace", () -> direct.replace(stamp, write));
    }

    /** Deletes a record that still has {@code stamp}. */
    public CompletableFuture<Boolean> remove(RecordId id, long stamp) {
        return send(() -> timed("remove", () -> direct.remove(id, stamp)));
    }

    /** Decodes a record that has just arrived, or throws {@link FormatException}. */
    public DecodedRecord decode(StoredRecord stored) {
        return DecodedRecord.of(stored, scheduler.nanoTime());
    }

    /** Starts a request with the store timeout. */
    public <V> CompletableFuture<V> send(Callable<? extends CompletionStage<V>> request) {
        return send(timeout, request);
    }

    /** Starts a request, and fails it as unknown if no answer comes in time. The request itself goes on. */
    public <V> CompletableFuture<V> send(Duration limit, Callable<? extends CompletionStage<V>> request) {
        CompletableFuture<V> answer = Stages.start(request);
        if (!answer.isDone()) {
            Future<?> timer = scheduler.after(
                    limit,
                    () -> answer.completeExceptionally(new StoreException(
                            StoreException.Kind.UNKNOWN,
                            "The store did not answer within " + DurationText.format(limit))));
            answer.whenComplete((value, failure) -> timer.cancel(false));
        }
        return answer;
    }

    /** Sends a request, and {@linkplain #await waits} for its answer. */
    public <V> V call(Callable<? extends CompletionStage<V>> request) {
        return await(awaited(() -> send(request)));
    }

    /**
     * Starts a request for which this thread will wait, and lets the store {@linkplain WaitingThread send it on this
     * thread}. So it may block for the store timeout.
     */
    public <V> CompletableFuture<V> awaited(Supplier<CompletableFuture<V>> request) {
        return WaitingThread.lend(timeout, request);
    }

    /**
     * Waits for a request that ends in bounded time. An interrupt stays set and does not end the wait, because the
     * caller must learn whether a write was applied.
     *
     * @throws StoreUnavailableException if the request failed
     */
    public <V> V await(CompletableFuture<V> request) {
        try {
            return scheduler.join(request);
        } catch (CompletionException e) {
            throw Errors.storeUnavailable(e);
        }
    }

    private <V> CompletionStage<V> timed(String name, Supplier<CompletionStage<V>> request) {
        if (!events.hasListeners()) {
            return request.get();
        }
        long start = scheduler.nanoTime();
        CompletionStage<V> answer = request.get();
        answer.whenComplete((value, failure) ->
                events.storeAnswered(name, Duration.ofNanos(scheduler.nanoTime() - start), failure != null));
        return answer;
    }
}
