package dev.semel.internal.durable;

import dev.semel.NotInDoubtException;
import dev.semel.Resolution;
import dev.semel.internal.Text;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.codec.OutcomeCodec;
import dev.semel.internal.doubt.ManualChange;
import dev.semel.internal.record.Change;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.DurableStates;
import dev.semel.internal.record.Journal;
import dev.semel.internal.record.RecordData;
import dev.semel.internal.record.StoredOutcome;
import dev.semel.internal.runtime.StoreClient;
import dev.semel.store.RecordId;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Stores what a downstream system has reported about an outside step, such as a bank does by its webhook. */
public record StepCallback<R extends @Nullable Object>(
        OperationDefinition<?> operation, RecordId id, String step, OutcomeCodec<R> codec) {
    private static final String SOURCE = "callback";

    /** Returns whether the record was changed: false if the step, or the whole call, has an outcome already. */
    public boolean settle(Resolution<R> resolution) {
        StoreClient store = operation.store();
        if (resolution.outcome().isEmpty()) {
            DecodedRecord record = present(store.await(store.read(id)));
            if (record.progress().pendingSteps().contains(step) || resolution.kind() == Resolution.Kind.UNKNOWN) {
                new ManualChange(operation.engine(), record.printedId().toString(), SOURCE)
                        .resolve(operation, step, codec, resolution);
                return true;
            }
            return false;
        }
        byte[] outcome = ManualChange.encode(codec, resolution.outcome().get());
        DecodedRecord before = ManualChange.update(
                store,
                id,
                this::present,
                current -> isOpen(current)
                        ? DurableStates.settleStep(step, outcome).apply(current)
                        : new Change.Keep());
        if (isOpen(before.data())) {
            operation.events().resolved(before, resolution.kind(), resolution.toString(), SOURCE);
            return true;
        }
        if (contradicts(before, outcome)) {
            operation.events().conflict(id, before.data());
        }
        return false;
    }

    private DecodedRecord present(Optional<DecodedRecord> found) {
        return found.filter(record ->
                        record.progress().phase().isFinal() || record.request().durable())
                .orElseThrow(
                        () -> new NotInDoubtException(
                                "Step " + Text.quote(step) + " of the call with " + operation.subject(id)
                                        + " was not settled: there is no such durable call. Check the key, the caller and the tenant"));
    }

    private boolean isOpen(RecordData data) {
        return !data.progress().phase().isFinal()
                && !Journal.of(data).outcomes().containsKey(step);
    }

    private boolean contradicts(DecodedRecord record, byte[] outcome) {
        byte[] stored = record.progress().phase().isFinal()
                ? null
                : Journal.of(record.data()).outcomes().get(step);
        return stored != null && StoredOutcome.isRejection(stored) != StoredOutcome.isRejection(outcome);
    }
}
