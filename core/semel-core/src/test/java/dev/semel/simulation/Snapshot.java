package dev.semel.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.State;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.Digests;
import dev.semel.internal.record.Journal;
import dev.semel.internal.record.Phase;
import dev.semel.internal.record.PrintedId;
import dev.semel.internal.record.RecordData;
import dev.semel.internal.record.StoredOutcome;
import dev.semel.store.StoredRecord;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A record as one write left it. The engine decodes the bytes, but what they mean is decided here. */
record Snapshot(StoredRecord stored, RecordData contents) {
    static final String NOT_STORED = "no result";

    static Snapshot of(StoredRecord stored) {
        return new Snapshot(stored, DecodedRecord.of(stored, 0).data());
    }

    /** The state of a record, which may be null, at a time on the store's clock. */
    static State stateOf(Snapshot record, long time) {
        if (record == null) {
            return State.ABSENT;
        }
        if (record.isCompleted()) {
            return time < record.deadline() ? record.finalState() : State.ABSENT;
        }
        return time < record.deadline() && !record.isStopped() ? State.RUNNING : record.stateWithoutOwner();
    }

    State stateWithoutOwner() {
        if (contents.request().durable() && step().isEmpty()) {
            return isParked() ? State.PARKED : State.QUEUED;
        }
        return contents.request().stepped() && step().isEmpty() ? State.INTERRUPTED : State.IN_DOUBT;
    }

    State finalState() {
        return switch (contents.progress().phase()) {
            case CANCELLED -> State.CANCELLED;
            case UNDONE -> State.UNDONE;
            default -> State.COMPLETED;
        };
    }

    boolean isCancelled() {
        return finalState() == State.CANCELLED;
    }

    boolean isParked() {
        return contents.progress().durable().parked();
    }

    boolean isUndoing() {
        return contents.progress().durable().undoing();
    }

    int attempts() {
        return contents.progress().durable().attempts();
    }

    List<String> pendingSteps() {
        return contents.progress().pendingSteps();
    }

    /** The result or the rejection's message of each finished step of an unfinished record. */
    Map<String, String> receipts() {
        Map<String, String> receipts = new TreeMap<>();
        Journal.of(contents).outcomes().forEach((step, outcome) -> receipts.put(step, textOf(outcome)));
        return receipts;
    }

    String input() {
        return textOf(Journal.of(contents).input().orElseThrow().input());
    }

    /** Whether the header holds the latest steps. */
    boolean hasPayloadTail() {
        return contents.payload().length > stored.payload().length;
    }

    boolean isCompleted() {
        return stored.completed();
    }

    boolean isStopped() {
        return !contents.progress().cause().isEmpty() || contents.progress().phase() == Phase.QUEUED;
    }

    long deadline() {
        return stored.deadline();
    }

    long ownerToken() {
        return contents.progress().owner();
    }

    long askerToken() {
        return contents.resolverTurn().token();
    }

    String step() {
        return contents.progress().step();
    }

    int finishedSteps() {
        return contents.progress().finishedSteps();
    }

    /** Tells apart the things that a person could be deciding about. */
    String attempt() {
        return ownerToken() + "/" + step();
    }

    /** Whether the record is kept only to pass its downstream key on. */
    boolean isFreed() {
        return contents.progress().phase() == Phase.FREED;
    }

    String downstreamKey(String step) {
        return Digests.downstreamKey(stored.id(), contents.request(), step);
    }

    String printedId() {
        return PrintedId.of(stored.id(), contents).toString();
    }

    /** The result or the rejection's message of a completed record. */
    String ending() {
        return textOf(stored.payload());
    }

    private static String textOf(byte[] outcome) {
        StoredOutcome ending = StoredOutcome.read(outcome);
        return ending.kind() == StoredOutcome.Kind.NOT_STORED ? NOT_STORED : new String(ending.bytes(), UTF_8).strip();
    }

    boolean isBoundLike(Snapshot other) {
        return Arrays.equals(
                        contents.request().fingerprint(),
                        other.contents.request().fingerprint())
                && Arrays.equals(
                        contents.request().credential(),
                        other.contents.request().credential());
    }
}
