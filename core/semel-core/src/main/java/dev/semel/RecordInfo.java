package dev.semel;

import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.Digests;
import dev.semel.internal.record.PrintedId;
import dev.semel.internal.record.RecordData.Request;
import dev.semel.internal.record.StateMachine;
import java.time.Instant;
import java.util.Optional;

/**
 * A record as it was when it was read, without its result. Times are on the store's clock. The key, the reference and
 * the cause are users' text: escape them before showing them.
 */
public final class RecordInfo {
    private final DecodedRecord record;
    private final Request request;

    RecordInfo(DecodedRecord record) {
        this.record = record;
        this.request = record.request();
    }

    /**
     * Names the record and its present attempt, in characters that are safe in a shell and a URL's query. A resolution
     * that quotes it settles that attempt or nothing.
     */
    public String id() {
        return record.printedId().toString();
    }

    /** The idempotency key. */
    public String key() {
        return PrintedId.keyOf(record.id());
    }

    /** Whether this is the record of that call's key, caller and tenant, whatever its payload and credential. */
    public boolean isOf(Call call) {
        return record.id().equals(call.data(null).idIn(namespace(), operation()));
    }

    /** The namespace. */
    public String namespace() {
        return request.namespace();
    }

    /** The operation's name. */
    public String operation() {
        return request.operation();
    }

    /** The call's {@link Call#tenant tenant}, or the empty string. */
    public String tenant() {
        return request.tenant();
    }

    /** The state, which is never {@link State#ABSENT}. */
    public State state() {
        return record.state();
    }

    /** The call's {@link Call#reference business reference}, or the empty string. */
    public String reference() {
        return request.reference();
    }

    /** The downstream key of the operation, or of its pending step. */
    public String downstreamKey() {
        return Digests.downstreamKey(record.id(), request, record.progress().step());
    }

    /** When the key was claimed. */
    public Instant createdAt() {
        return Instant.ofEpochMilli(record.stored().createdAt());
    }

    /** When the record was read, which is the time to measure its age from. */
    public Instant readAt() {
        return Instant.ofEpochMilli(record.stored().readAt());
    }

    /** When a completed record expires. Others never do. */
    public Optional<Instant> expiresAt() {
        return state() == State.COMPLETED ? Optional.of(deadline()) : Optional.empty();
    }

    /** Since when the record has been in doubt, if it is. */
    public Optional<Instant> inDoubtSince() {
        return state() == State.IN_DOUBT ? Optional.of(deadline()) : Optional.empty();
    }

    /**
     * If the record is in doubt, the time until which its request may still take effect. Before that, "it did not
     * happen" is refused unless it is forced.
     */
    public Optional<Instant> settlesAt() {
        return inDoubtSince().map(since -> Instant.ofEpochMilli(StateMachine.settlesAt(record, request.settle())));
    }

    /** Why the record is in doubt or interrupted, if it is. */
    public Optional<String> cause() {
        return record.cause();
    }

    /** The outside step that is running or in doubt, if one is. */
    public Optional<String> step() {
        return record.progress().pendingStep();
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
