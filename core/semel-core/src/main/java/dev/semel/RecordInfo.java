package dev.semel;

import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.Digests;
import dev.semel.internal.record.DurableStates;
import dev.semel.internal.record.FormatException;
import dev.semel.internal.record.Journal;
import dev.semel.internal.record.PrintedId;
import dev.semel.internal.record.RecordData.Request;
import dev.semel.internal.record.StateMachine;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * A snapshot of a record, without its result. Times are on the store's clock. The key, the reference and the cause come
 * from users, so escape them before you show them.
 */
public final class RecordInfo {
    private final DecodedRecord record;
    private final Request request;

    RecordInfo(DecodedRecord record) {
        this.record = record;
        this.request = record.request();
    }

    /**
     * Returns an id for the record and its current attempt. It is safe to use in a shell and in a URL's query. A
     * resolution with this id applies only to that attempt.
     */
    public String id() {
        return record.printedId().toString();
    }

    /** Returns the idempotency key. */
    public String key() {
        return PrintedId.keyOf(record.id());
    }

    /**
     * Returns whether this record has the call's key, caller and tenant. The payload and the credential are not
     * compared.
     */
    public boolean isOf(Call call) {
        return record.id().equals(call.data(null).idIn(namespace(), operation()));
    }

    /** Returns the namespace. */
    public String namespace() {
        return request.namespace();
    }

    /** Returns the operation's name. */
    public String operation() {
        return request.operation();
    }

    /** Returns the call's {@link Call#tenant tenant}, or the empty string. */
    public String tenant() {
        return request.tenant();
    }

    /** Returns the state, which is never {@link State#ABSENT}. */
    public State state() {
        return record.state();
    }

    /** Returns the call's {@link Call#reference business reference}, or the empty string. */
    public String reference() {
        return request.reference();
    }

    /** Returns the downstream key of the operation, or of its pending step. */
    public String downstreamKey() {
        return Digests.downstreamKey(record.id(), request, record.progress().step());
    }

    /** Returns when the key was claimed. */
    public Instant createdAt() {
        return Instant.ofEpochMilli(record.stored().createdAt());
    }

    /** Returns when the record was read. Use this time to calculate its age. */
    public Instant readAt() {
        return Instant.ofEpochMilli(record.stored().readAt());
    }

    /** Returns when a completed record expires. It is empty for other records, which never expire. */
    public Optional<Instant> expiresAt() {
        return record.stored().completed() ? Optional.of(deadline()) : Optional.empty();
    }

    /** Returns when the record went into doubt, or empty if it is not in doubt. */
    public Optional<Instant> inDoubtSince() {
        return state() == State.IN_DOUBT ? Optional.of(deadline()) : Optional.empty();
    }

    /**
     * Returns the time until which the request may still take effect, or empty if the record is not in doubt. Before
     * that time, "it did not happen" is refused unless it is forced.
     */
    public Optional<Instant> settlesAt() {
        return inDoubtSince().map(since -> Instant.ofEpochMilli(StateMachine.settlesAt(record, request.settle())));
    }

    /** Returns why the last attempt stopped, if the record is in doubt, interrupted, queued or parked. */
    public Optional<String> cause() {
        return record.cause();
    }

    /** Returns the outside step that is running or in doubt, or empty if there is none. */
    public Optional<String> step() {
        return record.progress().pendingStep();
    }

    /** Returns every outside step that has begun and not ended. There are two only if a deploy has added a step. */
    public List<String> pendingSteps() {
        return record.progress().pendingSteps();
    }

    /** Returns how many steps and undos of an unfinished record have finished. */
    public int finishedSteps() {
        return record.progress().finishedSteps();
    }

    /**
     * Returns the names of the {@linkplain #finishedSteps finished steps}, in the order in which they finished. It is empty
     * for a record from a listing, which does not read them: use {@link Records#find(String)}. It is also empty if the
     * record has ended, or its steps cannot be read.
     */
    public Optional<List<String>> finishedStepNames() {
        if (record.stored().completed() || record.data().payload().length == 0) {
            return Optional.empty();
        }
        try {
            return Optional.of(List.copyOf(Journal.of(record.data()).outcomes().keySet()));
        } catch (FormatException e) {
            return Optional.empty();
        }
    }

    /** Returns whether the record is a {@link DurableOperation}'s. */
    public boolean isDurable() {
        return request.durable();
    }

    /** Returns when {@linkplain State#QUEUED queued} work became due, or will. */
    public Optional<Instant> dueAt() {
        return state() == State.QUEUED
                ? Optional.of(Instant.ofEpochMilli(DurableStates.dueAt(record)))
                : Optional.empty();
    }

    /** Returns whether the work is queued and its time has come, so that it waits only for a node. */
    public boolean isDue() {
        return DurableStates.isDue(record);
    }

    /** Returns how many attempts at durable work have begun since it last finished a step. */
    public int attempts() {
        return record.progress().durable().attempts();
    }

    /** Returns whether durable work has used up its attempts. Its state is then parked, or in doubt if a step is. */
    public boolean isParked() {
        return record.progress().durable().parked();
    }

    /** Returns whether durable work is being undone, or is to be. It can be in any unfinished state meanwhile. */
    public boolean isUndoing() {
        return record.progress().durable().undoing();
    }

    DecodedRecord decoded() {
        return record;
    }

    private Instant deadline() {
        return Instant.ofEpochMilli(record.stored().deadline());
    }

    @Override
    public String toString() {
        return id() + " " + state();
    }
}
