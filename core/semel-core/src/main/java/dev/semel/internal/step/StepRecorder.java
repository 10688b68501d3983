package dev.semel.internal.step;

import dev.semel.Outcome;
import dev.semel.RefusedException;
import dev.semel.Step;
import dev.semel.StoreUnavailableException;
import dev.semel.SupersededException;
import dev.semel.internal.Text;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.codec.OutcomeCodec;
import dev.semel.internal.lease.LeaseHolder;
import dev.semel.internal.record.Change;
import dev.semel.internal.record.Journal;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.record.Transition;
import dev.semel.internal.run.RunEnd;
import dev.semel.internal.runtime.Errors;
import dev.semel.internal.runtime.StoreClient;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Writes to an attempt's record when a step begins and when it ends. Used by one thread. */
final class StepRecorder {
    /** The longest that a step's result waits for the next write. A crash in that time leaves the step in doubt. */
    private static final Duration MAX_END_DELAY = Duration.ofMillis(5);

    /** @param held completes once the end is stored, or with false if the record had become another's */
    private record Unconfirmed(StepEnd end, CompletableFuture<Boolean> held) {}

    private final OperationDefinition<?> operation;
    private final StoreClient store;
    private final LeaseHolder holder;
    private int journalBytes;
    private @Nullable Unconfirmed unconfirmed;

    StepRecorder(OperationDefinition<?> operation, LeaseHolder holder) {
        this.operation = operation;
        this.store = operation.store();
        this.holder = holder;
    }

    /** Counts outcomes that were added to the journal in another way. */
    void count(int bytes) {
        journalBytes += bytes;
    }

    /** Returns the codec, limited to the room that is left in the journal. */
    <R extends @Nullable Object> OutcomeCodec<R> withinRoom(OutcomeCodec<R> codec) {
        return codec.within(codec.maxBytes() - journalBytes);
    }

    /** Names the call, as far as this step, in a message. */
    String subject(Step<?> step) {
        return operation.subject(holder.id()) + ", up to step " + Text.quote(step.name()) + ",";
    }

    /**
     * Stores that an outside step is about to run, in one write with an end that is held back. If the record then shows
     * that the attempt must not go forward, only that end is stored: see {@link #hasBegun}.
     *
     * @return a refusal unless the store confirms the write
     */
    @Nullable
    RefusedException begin(Step<?> step) {
        Transition begin = StateMachine.beginStep(step.name(), operation.lease());
        try {
            boolean held = unconfirmedEnd()
                    .map(last -> store.await(send(() -> holder.write(List.of(unlessOvertaken(last, begin))))))
                    .orElseGet(() -> store.call(() -> holder.write(List.of(begin))));
            if (held && !holder.isFresh()) {
                // The answer was so slow that the lease may have run out. A step starts only under a live one.
                held = store.call(holder::renew);
            }
            return held ? null : Errors.inProgress(operation.subject(holder.id()));
        } catch (StoreUnavailableException e) {
            return e;
        }
    }

    boolean hasBegun(Step<?> step) {
        return holder.data().progress().pendingSteps().contains(step.name());
    }

    /** Takes back {@link #begin}, after a step that had no effect. */
    void cancel(Step<?> step) {
        holder.write(List.of(StateMachine.cancelStep(step.name(), operation.lease())));
    }

    /** Returns the outcome that the record had for a step of durable work at the last write. A callback may have stored it. */
    byte @Nullable [] storedOutcome(Step<?> step) {
        return isDurable() ? Journal.of(holder.data()).outcomes().get(step.name()) : null;
    }

    private boolean isDurable() {
        return holder.data().request().durable();
    }

    /** Stores how a step ended. If the store is failing, the write goes on in the background, ahead of any other. */
    <R extends @Nullable Object> Outcome<R> finish(Step<R> step, OutcomeCodec<R> codec, Outcome<R> outcome) {
        StepEnd end = endOf(step, codec, outcome);
        boolean outside = step instanceof Step.Outside;
        boolean rejected = outcome instanceof Outcome.Rejected;
        CompletableFuture<Boolean> answered = send(
                () -> reportingConflicts(holder.write(end.transitions(operation.lease())), end, outside, rejected));
        // Durable work must go on from the outcome that is in the record, so it cannot go on without an answer.
        if (store.await(isDurable() ? answered : answered.exceptionally(failure -> true))) {
            return end.overruledIn(holder.data())
                    .map(first -> codec.replay(first, subject(step)))
                    .orElse(outcome);
        }
        String subject = operation.subject(holder.id());
        if (!outside) {
            return new Outcome.Refused<>(Errors.inProgress(subject));
        }
        return new Outcome.Failed<>(
                new SupersededException(
                        "Step " + Text.quote(step.name()) + " of the call with " + subject + " ran, but its"
                                + " record had been resolved or taken over, so its result was not stored."
                                + " Check the downstream system before you retry"),
                true);
    }

    /**
     * Returns whether a step's result may wait for the next write. Only that of durable work may, and only while nothing
     * suggests that another writer has changed the record.
     */
    boolean mayFinishSoon(Step<?> step) {
        return isDurable()
                && holder.isFresh()
                && holder.isLive()
                && hasBegun(step)
                && !holder.data().progress().durable().undoing();
    }

    /** Holds the result of an outside step back for the next write, but no longer than {@link #MAX_END_DELAY}. */
    <R extends @Nullable Object> void finishSoon(Step<R> step, OutcomeCodec<R> codec, Outcome.Completed<R> outcome) {
        StepEnd end = endOf(step, codec, outcome);
        CompletableFuture<Boolean> stored = holder.writeWithin(MAX_END_DELAY, end.transitions(operation.lease()));
        unconfirmed = new Unconfirmed(end, reportingConflicts(stored, end, true, false));
    }

    /** Returns the end from {@link #finishSoon} whose write the attempt has not yet waited for. */
    Optional<StepEnd> unconfirmedEnd() {
        return Optional.ofNullable(unconfirmed).map(Unconfirmed::end);
    }

    /**
     * Waits until the unconfirmed end is written, if there is one.
     *
     * @return false if the record has become another's, or has a callback's different outcome for the step
     * @throws StoreUnavailableException if the store does not answer
     */
    boolean confirm() {
        Unconfirmed last = unconfirmed;
        if (last == null) {
            return true;
        }
        unconfirmed = null;
        boolean held = store.await(send(() -> {
            holder.flush();
            return last.held();
        }));
        return held && last.end().overruledIn(holder.data()).isEmpty();
    }

    /** An attempt that has not waited for its last step's write has not seen a callback's outcome, or a request to undo. */
    private static Transition unlessOvertaken(StepEnd last, Transition forward) {
        return current -> current.progress().durable().undoing()
                        || last.overruledIn(current).isPresent()
                ? new Change.Keep()
                : forward.apply(current);
    }

    private <R extends @Nullable Object> StepEnd endOf(Step<R> step, OutcomeCodec<R> codec, Outcome<R> outcome) {
        List<byte[]> choices = codec.choices(outcome, subject(step));
        count(choices.get(0).length);
        return new StepEnd(step.name(), choices);
    }

    private CompletableFuture<Boolean> reportingConflicts(
            CompletableFuture<Boolean> stored, StepEnd end, boolean outside, boolean rejected) {
        return stored.thenCompose(applied -> (applied ? end.isContradictedIn(holder.data(), rejected) : outside)
                ? new RunEnd<>(operation, holder).reportConflict().thenApply(reported -> applied)
                : CompletableFuture.completedFuture(applied));
    }

    /** Starts a write that holds a step's outcome. This thread must then wait for it. */
    private CompletableFuture<Boolean> send(Callable<CompletableFuture<Boolean>> write) {
        return store.awaited(() -> store.send(store.writeTimeout(), write));
    }
}
