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
import dev.semel.internal.record.Journal;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.record.StoredOutcome;
import dev.semel.internal.run.RunEnd;
import dev.semel.internal.runtime.Errors;
import dev.semel.internal.runtime.StoreClient;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Writes to an attempt's record when a step begins and when it ends. Used by one thread. */
final class StepRecorder {
    private final OperationDefinition<?> operation;
    private final StoreClient store;
    private final LeaseHolder holder;
    private int journalBytes;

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

    /** Stores that an outside step is about to run. Returns a refusal unless the store confirms it. */
    @Nullable
    RefusedException begin(Step<?> step) {
        try {
            boolean held =
                    store.call(() -> holder.write(List.of(StateMachine.beginStep(step.name(), operation.lease()))));
            if (held && !holder.isFresh()) {
                // The answer was so slow that the lease may have run out. A step starts only under a live one.
                held = store.call(holder::renew);
            }
            return held ? null : Errors.inProgress(operation.subject(holder.id()));
        } catch (StoreUnavailableException e) {
            return e;
        }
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
        List<byte[]> choices = codec.choices(outcome, subject(step));
        CompletableFuture<Boolean> stored = holder.write(choices.stream()
                .map(choice -> StateMachine.finishStep(step.name(), choice, operation.lease()))
                .toList());
        count(choices.get(0).length);
        boolean outside = step instanceof Step.Outside;
        CompletableFuture<Boolean> held = stored.thenCompose(applied -> applied || !outside
                ? CompletableFuture.completedFuture(applied)
                : new RunEnd<>(operation, holder).reportConflict().thenApply(reported -> false));
        CompletableFuture<Boolean> answered = store.send(store.writeTimeout(), () -> held);
        // Durable work must go on from the outcome that is in the record, so it cannot go on without an answer.
        if (store.await(isDurable() ? answered : answered.exceptionally(failure -> true))) {
            byte[] first = storedOutcome(step);
            if (first == null || choices.stream().anyMatch(choice -> Arrays.equals(choice, first))) {
                return outcome;
            }
            if (StoredOutcome.isRejection(first) != (outcome instanceof Outcome.Rejected)) {
                operation.events().conflict(holder.id(), holder.data());
            }
            return codec.replay(first, subject(step));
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
}
