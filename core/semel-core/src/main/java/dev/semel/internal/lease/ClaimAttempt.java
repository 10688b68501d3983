package dev.semel.internal.lease;

import dev.semel.internal.Causes;
import dev.semel.internal.record.Change;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.FormatException;
import dev.semel.internal.record.Transition;
import dev.semel.internal.runtime.Engine;
import dev.semel.internal.runtime.InFlight;
import dev.semel.internal.runtime.Stages;
import dev.semel.internal.runtime.StoreClient;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.Write;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * One write that would make this node a record's {@link LeaseHolder}: a claim, a takeover, or the turn to ask a resolver.
 *
 * <p>If the store's answer never comes, the caller is refused and nothing runs. But the write may have been applied, or
 * may be applied later. So this watches the record for one term after the store answers again, and undoes the write if
 * it appears. Work that never started thus does not fall into doubt.
 */
public final class ClaimAttempt {

    private static final Duration FIRST_WATCH = Duration.ofMillis(20);

    /** How the attempt ended. */
    public sealed interface Result {}

    /** This node holds the record, and is renewing it. */
    public record Won(LeaseHolder holder) implements Result {}

    /** Another write came first, and left this. */
    public record Lost(Optional<DecodedRecord> found) implements Result {}

    private final Engine engine;
    private final StoreClient store;
    private final InFlight inFlight;
    private final RecordId id;
    private final HolderRole role;
    private final Change.Put change;
    private final Transition undo;

    private final long sentAt;

    /** Prepares to make {@code change}, which {@code undo} takes back. */
    public ClaimAttempt(Engine engine, RecordId id, HolderRole role, Change.Put change, Transition undo) {
        this.engine = engine;
        this.store = engine.store();
        this.inFlight = engine.inFlight();
        this.id = id;
        this.role = role;
        this.change = change;
        this.undo = undo;

        this.sentAt = store.scheduler().nanoTime();
    }

    /** Makes the write if the record is absent. */
    public CompletableFuture<Result> insert() {
        Write write = change.toWrite(id);
        return send(() -> store.claim(write)
                .thenApply(found ->
                        found.isEmpty() ? won(write, write.requirePayload()) : resultOf(found.map(store::decode))));
    }

    /** Makes the write if the record is still as it was read. */
    public CompletableFuture<Result> replace(DecodedRecord read) {
        Write write = change.toWrite(id, read.stored().payload());
        byte[] payload =
                Objects.requireNonNullElse(write.payload(), read.stored().payload());
        return send(() -> store.replace(read.stored().stamp(), write)
                .thenCompose(applied -> applied
                        ? CompletableFuture.completedFuture(won(write, payload))
                        : store.read(id)
                                // A resent write answers false too, so until the record is read nothing is known.
                                .exceptionallyCompose(Stages::failedAsUnknown)
                                .thenApply(this::resultOf)));
    }

    /** Takes back a write that was won, and ends its lease. */
    public CompletableFuture<Boolean> undo(LeaseHolder holder) {
        return holder.end(List.of(undo));
    }

    private CompletableFuture<Result> send(Callable<CompletionStage<Result>> request) {
        CompletableFuture<Result> answer = Stages.start(request);
        return store.send(() -> answer).whenComplete((result, failure) -> {
            if (failure != null) {
                inFlight.enter();
                answer.whenComplete(this::cleanUp);
            } else if (result instanceof Won won) {
                won.holder().startRenewing();
            }
        });
    }

    private void cleanUp(@Nullable Result late, @Nullable Throwable failure) {
        if (late instanceof Won won) {
            undo(won.holder());
        }
        if (failure != null && mayHaveLanded(failure)) {
            checkOnceTheStoreAnswers(0);
        } else {
            inFlight.leave();
        }
    }

    /** Until the first answer, this counts as a call in flight. */
    private void checkOnceTheStoreAnswers(int failures) {
        undoIfLanded().whenComplete((landed, failure) -> {
            if (failure != null && !inFlight.isClosed()) {
                store.retryLater(failures, () -> checkOnceTheStoreAnswers(failures + 1));
                return;
            }
            inFlight.leave();
            if (failure == null && !landed && inFlight.lateClaimWatches().tryAcquire()) {
                watchForLateArrival(FIRST_WATCH);
            }
        });
    }

    /** The pauses double up to the term, so a late write is found before its lease has run out. */
    private void watchForLateArrival(Duration pause) {
        if (inFlight.isClosing() || pause.compareTo(role.term()) > 0) {
            inFlight.lateClaimWatches().release();
            return;
        }
        store.scheduler()
                .after(
                        pause,
                        () -> undoIfLanded().whenComplete((landed, failure) -> {
                            if (failure == null && landed) {
                                inFlight.lateClaimWatches().release();
                            } else {
                                watchForLateArrival(pause.multipliedBy(2));
                            }
                        }));
    }

    /** Takes the write back if it has landed, and tells whether it had. */
    private CompletableFuture<Boolean> undoIfLanded() {
        return store.readIfDecodable(id).thenApply(found -> {
            if (resultOf(found) instanceof Won won) {
                undo(won.holder());
                return true;
            }
            return false;
        });
    }

    /** A write that was sent twice finds its own token. */
    private Result resultOf(Optional<DecodedRecord> found) {
        return found.filter(record -> role.holds(record.data()))
                .<Result>map(own -> new Won(new LeaseHolder(
                        engine,
                        id,
                        role,
                        own.stored().stamp(),
                        own.data(),
                        own.stored().payload(),
                        sentAt)))
                .orElseGet(() -> new Lost(found));
    }

    private Result won(Write write, byte[] storedPayload) {
        return new Won(new LeaseHolder(engine, id, role, write.stamp(), change.data(), storedPayload, sentAt));
    }

    private static boolean mayHaveLanded(Throwable failure) {
        return Stages.kindOf(failure) == StoreException.Kind.UNKNOWN
                && !(Causes.unwrap(failure) instanceof FormatException);
    }
}
