package dev.semel.internal.record;

import dev.semel.State;
import dev.semel.internal.record.RecordData.Request;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * A stored record with its header decoded.
 *
 * @param receivedAt this node's nanosecond time when the store's answer arrived
 */
public record DecodedRecord(StoredRecord stored, RecordData data, long receivedAt) {
    /** Decodes a record, or throws {@link FormatException} if it is damaged or comes from a later version. */
    public static DecodedRecord of(StoredRecord stored, long receivedAt) {
        return new DecodedRecord(
                stored, HeaderFormat.read(stored.header(), stored.payload(), stored.completed()), receivedAt);
    }

    public RecordId id() {
        return stored.id();
    }

    public Request request() {
        return data.request();
    }

    public Progress progress() {
        return data.progress();
    }

    public PrintedId printedId() {
        return PrintedId.of(id(), data);
    }

    /** Returns the state when the store read the record. */
    public State state() {
        return StateMachine.stateOf(this);
    }

    /** Returns false for a record whose key was freed, which reads as absent. */
    public boolean isPresent() {
        return state() != State.ABSENT;
    }

    /** Returns whether the deadline was still ahead when the store read the record. */
    public boolean isBeforeDeadline() {
        return stored.deadline() > stored.readAt();
    }

    /** Returns why the last attempt at an unfinished record stopped, if one has. */
    public Optional<String> cause() {
        if (!isPresent() || state() == State.RUNNING || progress().phase().isFinal()) {
            return Optional.empty();
        }
        return Optional.of(
                        progress().phase().hasStopped()
                                ? progress().cause()
                                : "its lease ran out: the owner died, froze or lost the store")
                .filter(text -> !text.isEmpty());
    }

    /** Estimates the store's clock at this node's {@code nanoTime}. The estimate is never ahead of that clock. */
    public long storeTimeAt(long nanoTime) {
        return stored.readAt() + TimeUnit.NANOSECONDS.toMillis(nanoTime - receivedAt);
    }
}
