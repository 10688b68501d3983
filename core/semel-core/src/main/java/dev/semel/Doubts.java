package dev.semel;

import dev.semel.internal.Text;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.codec.OutcomeCodec;
import dev.semel.internal.doubt.ManualChange;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.record.Transition;
import dev.semel.internal.runtime.RecordScanner;
import dev.semel.store.Page;
import org.jspecify.annotations.Nullable;

/** The records that one operation has in doubt, for a person to list and settle with typed results. */
public record Doubts(OperationDefinition<?> operation) {

    Page<RecordInfo> list(@Nullable String cursor, int limit) {
        return new RecordScanner(operation.node()).page(State.IN_DOUBT, operation::owns, cursor, limit);
    }

    /** Settles a doubt about {@code step}, which is empty for an operation without steps. */
    <R extends @Nullable Object> void resolve(
            String id, String step, OutcomeCodec<R> results, Resolution<R> resolution, String source) {
        new ManualChange(operation.node(), operation.events(), id, source)
                .resolve(record -> check(record, step), resolution, transition(results, resolution));
    }

    public void checkOwner(RecordInfo record) {
        if (!operation.owns(record)) {
            throw new IllegalArgumentException("Record " + record.id() + " belongs to operation "
                    + Text.quote(record.operation()) + " in namespace " + Text.quote(record.namespace()) + ", not to "
                    + Text.quote(operation.name()) + " in "
                    + Text.quote(operation.semel().namespace()));
        }
    }

    private void check(RecordInfo record, String step) {
        checkOwner(record);
        if (!record.step().orElse("").equals(step)) {
            throw new IllegalArgumentException("Record " + record.id() + " is in doubt about "
                    + describe(record.step().orElse("")) + ", not " + describe(step));
        }
    }

    private static String describe(String step) {
        return step.isEmpty() ? "the whole operation" : "step " + Text.quote(step);
    }

    private static <R extends @Nullable Object> Transition transition(
            OutcomeCodec<R> results, Resolution<R> resolution) {
        if (!resolution.isKnown()) {
            throw new IllegalArgumentException("\"Still unknown\" resolves nothing");
        }
        Outcome<R> ending = resolution.ending();
        try {
            return ending == null ? StateMachine.didNotHappen() : StateMachine.happened(results.encode(ending));
        } catch (OutcomeCodec.Unstorable e) {
            throw new IllegalArgumentException("The resolution cannot be stored: " + e.getMessage(), e);
        }
    }
}
