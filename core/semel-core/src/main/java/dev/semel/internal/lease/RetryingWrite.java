package dev.semel.internal.lease;

import dev.semel.internal.Causes;
import dev.semel.internal.record.Change;
import dev.semel.internal.record.PrintedId;
import dev.semel.internal.record.Transition;
import dev.semel.internal.runtime.Engine;
import dev.semel.internal.runtime.Events;
import dev.semel.internal.runtime.InFlight;
import dev.semel.internal.runtime.Stages;
import dev.semel.internal.runtime.StoreClient;
import dev.semel.internal.runtime.StoreProbe;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Tries one transition of a held record until the store takes it or Semel is closed.
 *
 * <p>Its choices differ only in how much of a result they store, largest first. It goes on to a smaller one when the
 * larger would never be stored, or would take too much memory meanwhile: the record matters more than its result.
 */
final class RetryingWrite {
    /** Below this size, a write that gets no answer says more about the store than about the write. */
    private static final int LARGE_BYTES = 64 * 1024;

    private static final int MAX_UNANSWERED_LARGE_WRITES = 2;

    /** The memory for results whose callers have stopped waiting. Every Semel of the process shares it. */
    private static final Semaphore WAITING_RESULT_BYTES =
            new Semaphore((int) Math.min(Runtime.getRuntime().maxMemory() / 8, Integer.MAX_VALUE));

    private final StoreClient store;
    private final InFlight inFlight;
    private final RecordId id;
    private final HeldRecord record;
    private final Deque<Transition> choices;
    private final long createdAt;
    private final CompletableFuture<Boolean> made = new CompletableFuture<>();
    private final Set<Long> sent = new HashSet<>();
    private int pauses;
    private int unanswered;
    private int reservedBytes;
    private boolean warned;

    RetryingWrite(Engine engine, RecordId id, HeldRecord record, List<Transition> choices) {
        this.store = engine.store();
        this.inFlight = engine.inFlight();
        this.id = id;
        this.record = record;
        this.createdAt = store.scheduler().nanoTime();
        this.choices = new ArrayDeque<>(choices);
    }

    /** Completes as {@link LeaseHolder#write} does. */
    CompletableFuture<Boolean> start() {
        int sentBefore = sent.size();
        Stages.start(() -> record.tryOnce(choices.getFirst(), sent, store.timeout()))
                .whenComplete((applied, failure) -> {
                    if (failure == null) {
                        releaseMemory();
                        made.complete(applied);
                    } else {
                        failed(Causes.unwrap(failure), sent.size() > sentBefore);
                    }
                });
        return made;
    }

    private void failed(Throwable failure, boolean wasSent) {
        if (wasSent && Stages.kindOf(failure) == StoreException.Kind.UNKNOWN) {
            unanswered++;
        }
        String obstacle = choices.size() > 1 ? whyResultCannotBeStored(failure) : null;
        if (obstacle != null) {
            Events.LOG.warn("Record {} is stored without its full result, because {}", printedId(), obstacle);
            choices.removeFirst();
            unanswered = 0;
            releaseMemory();
            start();
        } else if (inFlight.isClosed()) {
            Events.LOG.error("Semel closed before record {} was written, so it may be left in doubt", printedId());
            releaseMemory();
            made.completeExceptionally(failure);
        } else {
            if (!warned) {
                warned = true;
                Events.LOG.warn(
                        "Record {} could not be written; Semel keeps trying: {}", printedId(), failure.toString());
            }
            store.retryLater(pauses++, this::retry);
        }
    }

    /**
     * A database may answer reads and hold every write, as during a backup. That is not the result's fault, so a large
     * one is sent again only once a small write has been answered.
     */
    private void retry() {
        if (unanswered == 0 || choices.size() == 1 || payloadBytes() < LARGE_BYTES) {
            start();
            return;
        }
        StoreProbe.run(store).whenComplete((written, failure) -> {
            if (failure != null && Stages.kindOf(failure) == StoreException.Kind.UNKNOWN) {
                failed(Causes.unwrap(failure), false);
            } else {
                start();
            }
        });
    }

    /** Why the present choice must be given up, or null if it is to be tried again. */
    private @Nullable String whyResultCannotBeStored(Throwable failure) {
        if (Stages.kindOf(failure) == StoreException.Kind.NO_ROOM) {
            return "the store has no room for it: " + failure.getMessage();
        }
        if (unanswered >= MAX_UNANSWERED_LARGE_WRITES && payloadBytes() >= LARGE_BYTES) {
            return "its " + payloadBytes() + " bytes do not reach the store in time. Raise the store timeout";
        }
        // Until its caller has stopped waiting, the result is in memory anyway.
        boolean callerHasGone =
                store.scheduler().nanoTime() - createdAt >= store.writeTimeout().toNanos();
        if (callerHasGone && reservedBytes == 0 && !reserveMemory()) {
            return "the results that wait for the store already take an eighth of the heap";
        }
        return null;
    }

    private int payloadBytes() {
        return choices.getFirst().apply(record.data()) instanceof Change.Put put
                ? put.data().payload().length
                : 0;
    }

    private boolean reserveMemory() {
        int bytes = payloadBytes();
        boolean fits = WAITING_RESULT_BYTES.tryAcquire(bytes);
        reservedBytes = fits ? bytes : 0;
        return fits;
    }

    private void releaseMemory() {
        if (reservedBytes > 0) {
            WAITING_RESULT_BYTES.release(reservedBytes);
            reservedBytes = 0;
        }
    }

    private PrintedId printedId() {
        return PrintedId.of(id, record.data());
    }
}
