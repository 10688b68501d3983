package dev.semel;

import dev.semel.internal.call.BoundCall;
import dev.semel.internal.call.Cancellation;
import dev.semel.internal.call.Lookups;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.StateMachine.Next;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The status of a call, read without running anything. */
public final class Status<T extends @Nullable Object> {
    private final State state;
    private final @Nullable Outcome<T> replay;

    Status(OperationDefinition<T> operation, Optional<DecodedRecord> found) {
        state = found.map(DecodedRecord::state).orElse(State.ABSENT);
        replay = state == State.COMPLETED ? Lookups.outcome(operation, found.orElseThrow(), Next.REPLAY) : null;
    }

    /** Looks a call up, on the calling thread. */
    static <T extends @Nullable Object> Status<T> of(OperationDefinition<T> operation, Call call) {
        BoundCall bound = call.bindTo(operation);
        return new Status<>(
                operation,
                Lookups.visibleTo(
                        bound, operation.store().await(operation.store().read(bound.id()))));
    }

    static <T extends @Nullable Object> Status<T> afterCancelling(OperationDefinition<T> operation, Call call) {
        BoundCall bound = call.bindTo(operation);
        return ofCancellation(operation, bound, operation.store().await(Cancellation.start(bound)));
    }

    /** Returns the status for the record that a cancellation found or made. */
    static <T extends @Nullable Object> Status<T> ofCancellation(
            OperationDefinition<T> operation, BoundCall call, DecodedRecord record) {
        return record.isPresent()
                ? new Status<>(operation, Optional.of(Cancellation.checked(call, record)))
                : running();
    }

    /** Returns the status of a call whose transaction is open, or that continues elsewhere. */
    static <T extends @Nullable Object> Status<T> running() {
        return new Status<>();
    }

    private Status() {
        state = State.RUNNING;
        replay = null;
    }

    /** Returns the state of the call's record. */
    public State state() {
        return state;
    }

    /** Returns the result, if the call completed with one that is not null, was stored and can be decoded. */
    public Optional<T> result() {
        return replay instanceof Outcome.Completed<T> completed
                ? Optional.ofNullable(completed.value())
                : Optional.empty();
    }

    /** Returns the rejection, if the call completed with one that was stored and can be decoded. */
    public Optional<Throwable> rejection() {
        return replay instanceof Outcome.Rejected<T> rejected ? Optional.of(rejected.rejection()) : Optional.empty();
    }

    @Override
    public String toString() {
        return state.toString();
    }
}
