package dev.semel.internal.durable;

import dev.semel.Outcome;
import dev.semel.internal.DurationText;
import dev.semel.internal.Text;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.lease.HeldRecord;
import dev.semel.internal.record.Change;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.DurableInput;
import dev.semel.internal.record.DurableStates;
import dev.semel.internal.record.Journal;
import dev.semel.internal.run.LeasedRun;
import dev.semel.internal.run.RunningAttempt;
import dev.semel.internal.runtime.Events;
import dev.semel.store.RecordId;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Does what is due for the records of one durable operation: runs an attempt from the record, or parks it. Thread-safe. */
final class BackgroundRun<I extends @Nullable Object, T extends @Nullable Object> {
    private static final int MAX_UNREADABLE_RECORDS = 10_000;

    private final DurableDefinition<I, T> definition;
    private final OperationDefinition<T> operation;

    /** When this node first failed to read each record's input. Another node, with other code, may still read it. */
    private final Map<RecordId, Long> unreadableSince = new ConcurrentHashMap<>();

    BackgroundRun(DurableDefinition<I, T> definition) {
        this.definition = definition;
        this.operation = definition.operation();
    }

    /** Returns whether there is something to do for a record, which need not have its payload. */
    boolean isDue(DecodedRecord record) {
        return operation.owns(record) && actionOn(record) != DurableStates.Action.NONE && !isLeftToOthers(record.id());
    }

    /** Reads the record, and blocks until whatever is due for it has been done. */
    void run(RecordId id) {
        DecodedRecord record = operation
                .store()
                .await(operation.store().read(id))
                .filter(this::isDue)
                .orElse(null);
        if (record == null) {
            return;
        }
        if (actionOn(record) == DurableStates.Action.PARK) {
            park(record, record.cause().orElse("its attempts ran out"));
        } else if (canRead(record)) {
            LeasedRun.resume(operation, record, (DurableRun.Body<T>) (holder, rerun) -> new DurableRun<>(
                            definition, holder, true)
                    .run(null)
                    .thenApplyAsync(
                            this::announce, operation.engine().scheduler().background()));
        }
    }

    private Outcome<T> announce(Outcome<T> outcome) {
        operation.events().ranInBackground(operation.name(), outcome);
        return outcome;
    }

    private DurableStates.Action actionOn(DecodedRecord record) {
        return DurableStates.actionOn(record, operation.effectOf(record).policy(), definition.retry());
    }

    /** A record that this node cannot read is left to others for the longest pause, and then parked. */
    private boolean canRead(DecodedRecord record) {
        try {
            decodeInput(record);
            return true;
        } catch (Exception | LinkageError | StackOverflowError e) {
            if (unreadableSince.remove(record.id()) != null || !remember(record.id())) {
                park(record, "its input cannot be decoded (" + e.getClass().getName() + ")");
            } else {
                Events.LOG.warn(
                        "This node cannot decode the input of record {} of operation {}, and leaves it to other nodes for {}",
                        record.printedId(),
                        Text.quote(operation.name()),
                        DurationText.format(definition.retry().maxPause()),
                        e);
            }
            return false;
        }
    }

    /** A codec may need what an attempt has, such as the tenant or the class loader. Most need none, and are spared it. */
    private void decodeInput(DecodedRecord record) throws Exception {
        DurableInput stored = Journal.of(record.data()).input().orElseThrow();
        try {
            definition.decode(stored);
        } catch (Exception | LinkageError onABareThread) {
            definition.decodeAsAttempt(stored, record.request().tenant());
        }
    }

    /** Returns false if there is no room, even without the records whose time has passed. */
    private boolean remember(RecordId id) {
        if (unreadableSince.size() >= MAX_UNREADABLE_RECORDS) {
            unreadableSince.keySet().removeIf(other -> !isLeftToOthers(other));
        }
        return unreadableSince.size() < MAX_UNREADABLE_RECORDS
                && unreadableSince.put(id, operation.engine().scheduler().nanoTime()) == null;
    }

    private boolean isLeftToOthers(RecordId id) {
        Long since = unreadableSince.get(id);
        return since != null
                && operation.engine().scheduler().nanoTime() - since
                        < definition.retry().maxPause().toNanos();
    }

    private void park(DecodedRecord record, String cause) {
        Change.Put parked = (Change.Put) DurableStates.park(Text.cut(cause, RunningAttempt.MAX_CAUSE_LENGTH))
                .apply(record.data());
        if (operation.store().await(HeldRecord.changeIfUnchanged(operation.store(), record, current -> parked, 1))) {
            operation.events().parked(record.id(), parked.data());
        }
    }
}
