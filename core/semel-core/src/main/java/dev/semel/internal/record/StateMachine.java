package dev.semel.internal.record;

import dev.semel.State;
import dev.semel.internal.BackOff;
import dev.semel.internal.record.RecordData.Request;
import dev.semel.internal.record.RecordData.ResolverTurn;
import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * Every state of a record, and every way from one to another. Nothing here does I/O or reads a node's time of day.
 *
 * <pre>
 *             claim                 complete
 *   absent ----------> running ----------------> completed ---(retention)--> absent
 *      ^                |  | ^                       ^
 *      +--- release ----+  | | rerun                 | it happened
 *      |                   v |  stop, or the         |
 *      |                   | |  lease runs out       |
 *      +----------------- in doubt ------------------+
 *        it did not happen
 * </pre>
 *
 * <p>A stepped operation has effects only inside steps, so it is in doubt only while an outside step is pending.
 * Stopped anywhere else it is <em>interrupted</em>, and a retry resumes it. {@link DurableStates} has what
 * durable work adds. A key with no record can also be <em>cancelled</em>, which is as final as completed.
 *
 * <p>A key that is freed from doubt keeps its record for the retention. It reads as absent, and only passes its
 * downstream key to the next claim, so that a first request which arrives late still meets its retry downstream.
 *
 * <p>Why this is safe. A store changes a record only if the writer quotes the stamp of the last write, so each
 * transition acts on exactly the record that it was computed from. A writer whose stamp is stale reads the record
 * again, and goes on only if its token is still there ({@code LeaseHolder}). No write is needed to fall into doubt: a record
 * is in doubt from the moment that the store's clock passes its deadline, so a dead owner cannot fail to say so. And
 * only two transitions free a key, {@link #release} and {@link #didNotHappen}, each after the work, a resolver or
 * a person has said that nothing happened.
 */
public final class StateMachine {
    private static final byte[] NO_STEPS = {};
    private static final Duration FIRST_RESOLVER_PAUSE = Duration.ofSeconds(1);
    private static final Duration MAX_RESOLVER_PAUSE = Duration.ofMinutes(10);

    private StateMachine() {}

    /** What a call does about the record that it found. */
    public enum Next {
        CLAIM,
        REFUSE_CREDENTIAL,
        REFUSE_FINGERPRINT,
        REFUSE_CANCELLED,
        REFUSE_UNDONE,
        REPLAY,
        WAIT_FOR_OWNER,
        WAIT_FOR_RESOLVER,
        TAKE_OVER,
        ASK,
        HOLD
    }

    /**
     * The doubt policy of an operation or a step.
     *
     * @param span the window of a rerun, or the settle delay of an ask
     */
    public record Policy(Kind kind, Duration span) {
        /** Waits for a person. */
        public static final Policy HOLD = new Policy(Kind.HOLD, Duration.ZERO);

        /** The three policies. */
        public enum Kind {
            HOLD,
            RERUN,
            ASK
        }
    }

    // Reading a record.

    /** Returns the state of a record when the store read it. */
    static State stateOf(DecodedRecord record) {
        State stoppedBetweenSteps = record.request().durable() ? State.QUEUED : State.INTERRUPTED;
        return switch (record.progress().phase()) {
            case WORKING -> record.isBeforeDeadline() ? State.RUNNING : State.IN_DOUBT;
            case BETWEEN_STEPS -> record.isBeforeDeadline() ? State.RUNNING : stoppedBetweenSteps;
            case IN_DOUBT -> State.IN_DOUBT;
            case INTERRUPTED -> stoppedBetweenSteps;
            case QUEUED -> record.progress().durable().parked() ? State.PARKED : State.QUEUED;
            case CANCELLED -> State.CANCELLED;
            case UNDONE -> State.UNDONE;
            case FREED -> State.ABSENT;
            case COMPLETED -> State.COMPLETED;
        };
    }

    /**
     * What a call that found a record does next. Another credential learns nothing else about it.
     *
     * @param call the call's request, in the scheme of the record
     */
    public static Next next(DecodedRecord found, Request call, Policy policy) {
        State state = stateOf(found);
        Request bound = found.request();
        if (state != State.ABSENT && !bound.hasCredentialOf(call)) {
            return Next.REFUSE_CREDENTIAL;
        }
        if (state != State.ABSENT && state != State.CANCELLED && !bound.hasFingerprintOf(call)) {
            return Next.REFUSE_FINGERPRINT;
        }
        return switch (state) {
            case ABSENT -> Next.CLAIM;
            case CANCELLED -> Next.REFUSE_CANCELLED;
            case COMPLETED -> Next.REPLAY;
            case UNDONE -> Next.REFUSE_UNDONE;
            case RUNNING -> Next.WAIT_FOR_OWNER;
            case IN_DOUBT, INTERRUPTED, QUEUED, PARKED -> nextWithoutOwner(found, call, policy);
        };
    }

    private static Next nextWithoutOwner(DecodedRecord found, Request call, Policy policy) {
        Request bound = found.request();
        // No call takes durable work over: a node does that in the background.
        if (bound.durable() && call.durable()) {
            return Next.WAIT_FOR_OWNER;
        }
        if (bound.stepped() != call.stepped() || bound.durable() != call.durable()) {
            return Next.HOLD;
        }
        if (stateOf(found) == State.INTERRUPTED) {
            return Next.TAKE_OVER;
        }
        return switch (policy.kind()) {
            case HOLD -> Next.HOLD;
            case RERUN -> mayRerun(found, policy) ? Next.TAKE_OVER : Next.HOLD;
            case ASK -> isBeingAsked(found) ? Next.WAIT_FOR_RESOLVER : Next.ASK;
        };
    }

    /** Whether a key is free, but cannot be cancelled, because its request may be taking effect elsewhere. */
    public static boolean continuesElsewhere(DecodedRecord record) {
        return record.progress().phase() == Phase.FREED
                && record.isBeforeDeadline()
                && record.request().continuesElsewhere();
    }

    /** Whether the sweep, which unlike a retry backs off, should ask about a record now. */
    public static boolean isDueForAsking(DecodedRecord record) {
        return stateOf(record) == State.IN_DOUBT
                && record.data().resolverTurn().until() <= record.stored().readAt();
    }

    /**
     * Whether an unfinished record can be deleted: its key was freed, or it stopped before its first step, and no retry
     * has come for as long as a result is kept.
     */
    public static boolean isObsolete(DecodedRecord record) {
        if (record.progress().phase() == Phase.FREED) {
            return !record.isBeforeDeadline();
        }
        long idle = record.stored().readAt() - record.stored().deadline();
        return stateOf(record) == State.INTERRUPTED
                && record.progress().finishedSteps() == 0
                && idle >= record.request().retention().toMillis();
    }

    /** The header of a record that stands for no call, as a store's trial at start-up does. It reads as absent. */
    public static byte[] headerOfNoCall() {
        byte[] none = {};
        Request nobody = new Request(
                "", "", none, none, "", Duration.ZERO, RecordKind.LEASED, 1, "", Duration.ZERO, Duration.ZERO, none);
        return HeaderFormat.write(new RecordData(nobody, Progress.ended(Phase.FREED), ResolverTurn.NONE, none));
    }

    // Beginning an attempt.

    /** Absent to running. */
    public static Change.Put claim(Request request, long owner, Duration lease) {
        Progress first = Progress.claimed(request, owner, 0);
        return new Change.Put(new RecordData(request, first, ResolverTurn.NONE, NO_STEPS), lease);
    }

    /**
     * Absent to running, over a record whose key was freed. The same request gets the same downstream key, whatever its
     * credential, since a token may have been refreshed meanwhile.
     *
     * @param comparable {@code request} in the scheme of the record
     */
    public static Change.Put claimFreed(
            DecodedRecord freed, Request request, Request comparable, long owner, Duration lease) {
        Request old = freed.request();
        boolean inherits = freed.isBeforeDeadline() && old.hasFingerprintOf(comparable);
        Request bound = (inherits ? request.withDownstreamSeed(Digests.downstreamSeed(old)) : request)
                .continuingElsewhere(continuesElsewhere(freed));
        // A rerun's window opens here, and not at the creation time, which the store keeps.
        long opened = inherits
                ? freed.stored().deadline() - old.retention().toMillis()
                : freed.stored().readAt();
        return new Change.Put(
                new RecordData(bound, Progress.claimed(bound, owner, opened), ResolverTurn.NONE, NO_STEPS), lease);
    }

    /** In doubt or interrupted to running, under a new owner. A pending step stays pending. */
    public static Change.Put takeOver(DecodedRecord found, long owner, Duration lease) {
        Progress old = found.progress();
        long resumedAt = old.phase().hasPendingEffect()
                ? old.resumedAt()
                : found.stored().readAt();
        int attempts = found.request().durable() ? old.durable().attempts() + 1 : 0;
        return put(
                found.data(), old.takenOver(owner, resumedAt).with(old.durable().withAttempts(attempts)), lease);
    }

    /** Absent to completed, in the transaction that holds the work's own writes. */
    public static Change.Put commit(Request request, byte[] outcome) {
        return end(request, Phase.COMPLETED, outcome);
    }

    /** Absent to cancelled. A late request is refused for as long as its result would have been kept. */
    public static Change.Put cancel(Request request) {
        return end(request, Phase.CANCELLED, NO_STEPS);
    }

    // The owner's transitions. Each ends a resolver's turn, since an answer to an older question no longer counts.

    /** Starts a new lease, which also lifts a doubt that came only from the last one running out. */
    public static Transition renew(Duration lease) {
        return current ->
                current.progress().phase().hasStopped() ? new Change.Keep() : put(current, current.progress(), lease);
    }

    /** To completed. */
    public static Transition complete(byte[] outcome) {
        return current -> commit(current.request(), outcome);
    }

    /** To in doubt, or between steps to interrupted. The deadline becomes the time at which the doubt began. */
    public static Transition stop(String cause) {
        return current -> current.progress().phase().hasStopped() ? new Change.Keep() : stopped(current, cause);
    }

    /** To absent, after an attempt that did nothing. Finished steps, or a stored input, keep the record. */
    public static Transition release(String cause) {
        return current -> {
            if (mustBeKept(current)) {
                return stopped(current.with(current.progress().withNothingPending()), cause);
            }
            boolean inherited = current.request().downstreamSeed().length > 0;
            return inherited || current.request().continuesElsewhere() ? free(current) : new Change.Delete();
        };
    }

    /**
     * Notes that the request may be taking effect under another record. Whoever frees the key from then on, it cannot be
     * cancelled for the retention: "it did not happen" is said of one attempt, and not of what an earlier one passed on.
     */
    public static Transition continueElsewhere() {
        return current -> new Change.Put(current.continuingElsewhere(), null);
    }

    /** Notes that an outside step is about to run: from here on, stopping means doubt. */
    public static Transition beginStep(String step, Duration lease) {
        return current -> {
            boolean settledByCallback = current.request().durable()
                    && Journal.of(current).outcomes().containsKey(step);
            Progress progress = current.progress();
            return put(
                    current,
                    settledByCallback ? progress.afterStep(step, progress.finishedSteps()) : progress.inStep(step),
                    lease);
        };
    }

    /** Takes back {@link #beginStep}, after a step that did nothing. */
    public static Transition cancelStep(String step, Duration lease) {
        return current -> new Change.Put(withoutStep(current, step), lease);
    }

    /** Records how a step ended, so that it never runs again. */
    public static Transition finishStep(String step, byte[] outcome, Duration lease) {
        return current -> {
            RecordData finished = withStep(current, step, outcome);
            // The attempt that goes on is the first since this step.
            return put(
                    finished,
                    finished.progress()
                            .with(finished.progress()
                                    .durable()
                                    .withAttempts(current.request().durable() ? 1 : 0)),
                    lease);
        };
    }

    // Resolving a record in doubt.

    /** Takes or prolongs the turn to ask. The deadline is kept, because the settle delay counts from it. */
    public static Change.Put takeResolverTurn(RecordData current, long token, long until) {
        return put(
                current, new ResolverTurn(token, until, current.resolverTurn().unknownAnswers()));
    }

    /** Ends a turn that resolved nothing, and tells the sweep to back off. */
    public static Transition stillUnknown(DecodedRecord found, LongSupplier storeTime) {
        int earlier = found.data().resolverTurn().unknownAnswers();
        long pause = BackOff.doubled(FIRST_RESOLVER_PAUSE, MAX_RESOLVER_PAUSE, earlier)
                .toMillis();
        return current -> put(current, new ResolverTurn(0, storeTime.getAsLong() + pause, earlier + 1));
    }

    /**
     * When the request of a record in doubt can no longer take effect, on the store's clock. An owner that went silent
     * has not said that it gave up, and may have sent its request just before its lease ran out.
     */
    public static long settlesAt(DecodedRecord found, Duration settle) {
        Duration stillAtWork = found.progress().phase().hasStopped()
                ? Duration.ZERO
                : found.request().workTime();
        return found.stored().deadline() + stillAtWork.plus(settle).toMillis();
    }

    /** Ends a turn whose "it did not happen" came too early to count, and tells the sweep when it will. */
    public static Transition askAgainOnceSettled(DecodedRecord found, Duration settle) {
        long settledAt = settlesAt(found, settle);
        return current -> put(
                current, new ResolverTurn(0, settledAt, current.resolverTurn().unknownAnswers()));
    }

    /** In doubt to completed, or with a pending step to interrupted after it. The owner is superseded. */
    public static Transition happened(byte[] outcome) {
        return current -> current.request().stepped()
                ? resolvedStep(withStep(current, current.progress().step(), outcome))
                : commit(current.request(), outcome);
    }

    /** In doubt to absent, or with finished steps to interrupted after those. The owner is superseded. */
    public static Transition didNotHappen() {
        return current -> {
            if (mustBeKept(current)) {
                return resolvedStep(
                        withoutStep(unparked(current), current.progress().step()));
            }
            // Transactional work has no downstream key to pass on.
            return current.request().kind() == RecordKind.TRANSACTIONAL ? new Change.Delete() : free(current);
        };
    }

    /** Interrupted, queued or parked to completed without a result, so that no step runs again. */
    public static Transition abandon() {
        return complete(StoredOutcome.of(StoredOutcome.Kind.NOT_STORED).write());
    }

    private static Change.Put free(RecordData current) {
        return put(current, Progress.ended(Phase.FREED), current.request().retention());
    }

    static Change.Put end(Request request, Phase phase, byte[] payload) {
        return new Change.Put(
                new RecordData(request, Progress.ended(phase), ResolverTurn.NONE, payload), request.retention());
    }

    /** Leaves a record without an owner at work: in doubt if an effect is pending, and otherwise interrupted or queued. */
    static Change.Put stopped(RecordData data, String cause) {
        boolean pending = data.progress().phase().hasPendingEffect();
        return data.request().durable() && !pending
                ? DurableStates.queue(data, cause, Duration.ZERO)
                : put(data, data.progress().in(Phase.of(true, pending), cause), Duration.ZERO);
    }

    static RecordData withStep(RecordData current, String step, byte[] outcome) {
        Journal journal = Journal.of(current).with(step, outcome);
        Progress after = current.progress().afterStep(step, journal.outcomes().size());
        return current.with(after.with(after.durable().withAttempts(0)), journal);
    }

    private static RecordData withoutStep(RecordData current, String step) {
        return current.with(
                current.progress().afterStep(step, current.progress().finishedSteps()));
    }

    private static boolean mustBeKept(RecordData data) {
        return data.progress().finishedSteps() > 0 || data.request().durable();
    }

    /** Parked work gets its attempts again, since somebody has looked into it. */
    private static RecordData unparked(RecordData data) {
        Progress.Durable durable = data.progress().durable();
        return durable.parked() ? data.with(data.progress().with(durable.withAttempts(0))) : data;
    }

    private static Change.Put resolvedStep(RecordData data) {
        return stopped(data.with(data.progress().takenOver(0, data.progress().resumedAt())), "a step was resolved");
    }

    private static Change.Put put(RecordData current, Progress progress, Duration term) {
        return new Change.Put(current.with(progress), term);
    }

    private static Change.Put put(RecordData current, ResolverTurn resolverTurn) {
        return new Change.Put(
                new RecordData(current.request(), current.progress(), resolverTurn, current.payload()), null);
    }

    private static boolean isBeingAsked(DecodedRecord record) {
        ResolverTurn resolverTurn = record.data().resolverTurn();
        return resolverTurn.token() != 0
                && resolverTurn.until() > record.stored().readAt();
    }

    /** The window opens when the downstream may first have seen the key, so reruns do not prolong it. */
    static boolean mayRerun(DecodedRecord record, Policy policy) {
        long opened = Math.max(record.stored().createdAt(), record.progress().resumedAt());
        return policy.kind() == Policy.Kind.RERUN
                && record.stored().readAt() - opened < policy.span().toMillis();
    }
}
