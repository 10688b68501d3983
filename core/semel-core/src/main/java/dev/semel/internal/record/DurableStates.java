package dev.semel.internal.record;

import dev.semel.State;
import dev.semel.internal.record.StateMachine.Policy;
import java.time.Duration;
import java.util.Set;

/**
 * What durable work adds to the {@link StateMachine}. Its record is never deleted or freed.
 *
 * <pre>
 *   absent --submit--> queued --a node takes it--> running --complete--> completed, or undone
 *                      ^ | ^                        |   |
 *                      | | +-- fail, or lease ends -+   +--> in doubt --resolved--> queued
 *               resume | | too many attempts
 *                      | v
 *                     parked
 * </pre>
 *
 * <p>The store lists unfinished records by deadline. Queued records have their due time moved {@link #QUEUE_OFFSET}
 * ahead, and parked ones lie beyond those. So each group is one range of the index, and none hides another.
 */
public final class DurableStates {
    private static final Duration QUEUE_OFFSET = Duration.ofDays(40 * 365);
    private static final Duration PARKED_OFFSET = QUEUE_OFFSET.multipliedBy(2);

    /** How far ahead of the store's clock a listing of queued records starts. */
    public static final Duration QUEUE_RANGE = QUEUE_OFFSET.dividedBy(2);

    /** How far ahead of the store's clock a listing of parked records starts. */
    public static final Duration PARKED_RANGE = QUEUE_OFFSET.plus(QUEUE_RANGE);

    private DurableStates() {}

    /** What a node does about a durable record that it has found. */
    public enum Action {
        NONE,
        RUN,
        PARK
    }

    /** Returns when a record with no owner at work became due or will, on the store's clock. If parked, when it was parked. */
    public static long dueAt(DecodedRecord record) {
        Progress progress = record.progress();
        Duration offset = progress.durable().parked() ? PARKED_OFFSET : QUEUE_OFFSET;
        return record.stored().deadline() - (progress.phase() == Phase.QUEUED ? offset.toMillis() : 0);
    }

    /** Returns whether a record is queued, and its time has come. */
    public static boolean isDue(DecodedRecord record) {
        return record.state() == State.QUEUED
                && dueAt(record) <= record.stored().readAt();
    }

    /** Returns whether no record after this one, in a listing of the queue's range, is due. */
    public static boolean endsDueQueue(DecodedRecord record) {
        return record.stored().deadline() - QUEUE_OFFSET.toMillis()
                > record.stored().readAt();
    }

    /** Returns whether a listing by deadline has left the records in a state behind once it has come to this one. */
    public static boolean comesAfter(DecodedRecord record, State state) {
        return record.progress().phase() == Phase.QUEUED
                && state != State.PARKED
                && (state != State.QUEUED || record.progress().durable().parked());
    }

    /** Returns what a node does about a record now. {@code policy} is that of its pending step. */
    public static Action actionOn(DecodedRecord record, Policy policy, RetryPolicy retry) {
        Progress.Durable durable = record.progress().durable();
        boolean rerun = record.state() == State.IN_DOUBT && StateMachine.mayRerun(record, policy);
        if (!record.request().durable() || durable.parked() || !(rerun || record.state() == State.QUEUED)) {
            return Action.NONE;
        }
        if (durable.attempts() >= retry.maxAttempts()) {
            return Action.PARK;
        }
        // The deadline of a doubt must say when it began, so the pause before a rerun is added here.
        long pause = rerun && durable.attempts() > 0
                ? retry.pauseAfter(durable.attempts()).toMillis()
                : 0;
        return dueAt(record) + pause <= record.stored().readAt() ? Action.RUN : Action.NONE;
    }

    /** Absent to queued, given the claim that would have made it running. */
    public static Change.Put submit(Change.Put claim) {
        RecordData data = claim.data();
        return queue(data.with(data.progress().with(Progress.Durable.NONE)), "", Duration.ZERO);
    }

    /** Makes the unfinished record of a stepped operation durable, so that a deploy can make its operation durable. */
    public static Transition adopt(DurableInput input) {
        return current -> new Change.Put(
                new RecordData(
                        current.request().asDurable(),
                        current.progress(),
                        current.resolverTurn(),
                        Journal.of(current).with(input).write()),
                null);
    }

    /**
     * Forgets that the work began with steps which this attempt's node does not declare, as during a rolling deploy. The
     * attempt may go past them, so to later attempts they are steps that a deploy has added.
     */
    public static Transition keepDeclared(Set<String> declared) {
        return current -> {
            Journal journal = Journal.of(current);
            DurableInput input = journal.input().orElseThrow().withDeclaredAmong(declared);
            return new Change.Put(current.with(current.progress(), journal.with(input)), null);
        };
    }

    /** Running to queued, after an attempt that failed and left no effect unrecorded. */
    public static Transition retryAfter(String cause, Duration pause) {
        return current -> queue(current.with(current.progress().withNothingPending()), cause, pause);
    }

    /** Running to queued and due, after an attempt that did not fail, and so does not count. */
    public static Transition handOver(String cause) {
        return current -> retryAfter(cause, Duration.ZERO)
                .apply(current.with(
                        current.progress().with(current.progress().durable().withAttempts(0))));
    }

    /** Stops the automatic attempts. A record in doubt stays in doubt. */
    public static Transition park(String cause) {
        return current -> {
            Progress parked =
                    current.progress().with(current.progress().durable().asParked());
            return parked.phase().hasPendingEffect()
                    ? new Change.Put(current.with(parked), null)
                    : new Change.Put(current.with(parked.in(Phase.QUEUED, cause)), PARKED_OFFSET);
        };
    }

    /** Makes a queued or parked record due now, with all its attempts again. */
    public static Transition resume() {
        return current -> dueNow(current.with(
                current.progress().with(current.progress().durable().withAttempts(0))));
    }

    /** Sets the flag by which an operator has the work undone. An owner that is at work sees it before its next step. */
    public static Transition requestUndo() {
        return current -> dueNow(current.with(current.progress()
                .with(current.progress().durable().withAttempts(0).asUndoing())));
    }

    /** Stores the rejection before the first undo runs, so that no later attempt goes forward again. */
    public static Transition beginUndo(byte[] rejection, Duration lease) {
        return current -> {
            Journal journal = Journal.of(current);
            Progress undoing = current.progress()
                    .with(current.progress().durable().asUndoing())
                    .backAtWork();
            return new Change.Put(
                    current.with(
                            undoing, journal.with(journal.input().orElseThrow().withRejection(rejection))),
                    lease);
        };
    }

    /** Stores a callback's outcome of a step that has none. An owner that is at work keeps the record. */
    public static Transition settleStep(String step, byte[] outcome) {
        return current -> {
            Progress before = current.progress();
            Journal journal = Journal.of(current);
            RecordData marked = before.pendingSteps().contains(step)
                    ? current
                    : current.with(
                            before, journal.with(journal.input().orElseThrow().withEarlyStep(step)));
            RecordData settled = StateMachine.withStep(marked, step, outcome);
            if (!before.phase().hasStopped()) {
                return new Change.Put(settled, null);
            }
            return StateMachine.stopped(
                    settled,
                    settled.progress().phase().hasPendingEffect() ? before.cause() : "a callback settled a step");
        };
    }

    /**
     * Returns whether the record holds nothing that its owner has missed: no step that a callback settled, and no
     * request to undo. Only then may the owner complete it.
     */
    public static boolean isAsOwnerKnows(RecordData current, int finishedSteps, boolean undoing) {
        return current.progress().finishedSteps() == finishedSteps
                && current.progress().durable().undoing() == undoing;
    }

    /** To undone, after the last undo that an operator asked for. */
    public static Transition undone() {
        return current -> StateMachine.end(current.request(), Phase.UNDONE, new byte[0]);
    }

    static Change.Put queue(RecordData data, String cause, Duration pause) {
        return new Change.Put(data.with(data.progress().in(Phase.QUEUED, cause)), QUEUE_OFFSET.plus(pause));
    }

    /** A lease, or the time at which a doubt began, stays as it is. */
    private static Change.Put dueNow(RecordData data) {
        return data.progress().phase() == Phase.QUEUED
                ? queue(data, data.progress().cause(), Duration.ZERO)
                : new Change.Put(data, null);
    }
}
