package dev.semel.internal.record;

import dev.semel.State;
import dev.semel.internal.lease.LeaseHolder;
import dev.semel.internal.record.RecordData.Asking;
import dev.semel.internal.record.RecordData.Progress;
import dev.semel.internal.record.RecordData.Request;
import java.security.MessageDigest;
import java.time.Duration;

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
 * Stopped anywhere else it is <em>interrupted</em>, and a retry resumes it.
 *
 * <p>A key that is freed from doubt keeps its record for the retention. It reads as absent, and only passes its
 * downstream key to the next claim, so that a first request which arrives late still meets its retry downstream.
 *
 * <p>Why this is safe. A store changes a record only if the writer quotes the stamp of the last write, so each
 * transition acts on exactly the record that it was computed from. A writer whose stamp is stale reads the record
 * again, and goes on only if its token is still there ({@link LeaseHolder}). No write is needed to fall into doubt: a record
 * is in doubt from the moment that the store's clock passes its deadline, so a dead owner cannot fail to say so. And
 * only two transitions free a key, {@link #release} and {@link #didNotHappen}, each on somebody's word that nothing
 * happened.
 */
public final class StateMachine {
    private static final byte[] NO_STEPS = {};
    private static final long FIRST_BACK_OFF_MILLIS = 1_000;
    private static final long LONGEST_BACK_OFF_MILLIS = 600_000;

    private StateMachine() {}

    /** What a call does about the record that it found. */
    public enum Next {
        CLAIM,
        REFUSE_CREDENTIAL,
        REFUSE_FINGERPRINT,
        REPLAY,
        WAIT_FOR_OWNER,
        WAIT_FOR_ASKER,
        TAKE_OVER,
        ASK,
        HOLD
    }

    /**
     * The way out of doubt that an operation or a step has chosen.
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

    /** The state of a record when the store read it. */
    public static State stateOf(DecodedRecord entry) {
        if (entry.stored().completed()) {
            return State.COMPLETED;
        }
        RecordData contents = entry.contents();
        if (contents.progress().freed()) {
            return State.ABSENT;
        }
        if (!hasStopped(contents) && isBeforeDeadline(entry)) {
            return State.RUNNING;
        }
        return isBetweenSteps(contents) ? State.INTERRUPTED : State.IN_DOUBT;
    }

    /** Whether the deadline is still ahead. Listings go by deadline, so no record after such a one is in doubt. */
    public static boolean isBeforeDeadline(DecodedRecord entry) {
        return entry.stored().deadline() > entry.stored().readAt();
    }

    /**
     * What a call that found a record does next. Another credential learns nothing else about it.
     *
     * @param call the call's request, in the scheme of the record
     */
    public static Next next(DecodedRecord found, Request call, Policy policy) {
        if (stateOf(found) == State.ABSENT) {
            return Next.CLAIM;
        }
        Request bound = found.contents().request();
        if (!MessageDigest.isEqual(bound.credential(), call.credential())) {
            return Next.REFUSE_CREDENTIAL;
        }
        if (!MessageDigest.isEqual(bound.fingerprint(), call.fingerprint())) {
            return Next.REFUSE_FINGERPRINT;
        }
        State state = stateOf(found);
        if (state == State.COMPLETED) {
            return Next.REPLAY;
        }
        if (state == State.RUNNING) {
            return Next.WAIT_FOR_OWNER;
        }
        if (bound.stepped() != call.stepped()) {
            return Next.HOLD;
        }
        if (state == State.INTERRUPTED) {
            return Next.TAKE_OVER;
        }
        return switch (policy.kind()) {
            case HOLD -> Next.HOLD;
            case RERUN -> isWithin(policy.span(), found) ? Next.TAKE_OVER : Next.HOLD;
            case ASK -> isBeingAsked(found) ? Next.WAIT_FOR_ASKER : Next.ASK;
        };
    }

    /** Whether the sweep, which unlike a retry backs off, should ask about a record now. */
    public static boolean isDueForAsking(DecodedRecord entry) {
        return stateOf(entry) == State.IN_DOUBT
                && entry.contents().asking().until() <= entry.stored().readAt();
    }

    /**
     * Whether an unfinished record can be deleted: its key was freed, or it stopped before its first step, and no retry
     * has come for as long as a result is kept.
     */
    public static boolean isObsolete(DecodedRecord entry) {
        RecordData contents = entry.contents();
        if (contents.progress().freed()) {
            return !isBeforeDeadline(entry);
        }
        long idle = entry.stored().readAt() - entry.stored().deadline();
        return stateOf(entry) == State.INTERRUPTED
                && contents.progress().finishedSteps() == 0
                && idle >= contents.request().retention().toMillis();
    }

    /** The header of a record that stands for no call, as a store's trial at start-up does. It reads as absent. */
    public static byte[] headerOfNoCall() {
        byte[] none = {};
        Request nobody = new Request(
                "",
                "",
                none,
                none,
                "",
                Duration.ZERO,
                RecordData.Kind.LEASED,
                1,
                "",
                Duration.ZERO,
                Duration.ZERO,
                none);
        return HeaderFormat.write(new RecordData(nobody, Progress.FREED, Asking.NONE, none));
    }

    // Beginning an attempt.

    /** Absent to running. */
    public static Change.Put claim(Request request, long owner, Duration lease) {
        Progress first = new Progress(owner, "", 0, "", 0);
        return new Change.Put(new RecordData(request, first, Asking.NONE, NO_STEPS), false, lease);
    }

    /**
     * Absent to running, over a record whose key was freed. The same request gets the same downstream key, whatever its
     * credential, since a token may have been refreshed meanwhile.
     *
     * @param comparable {@code request} in the scheme of the record
     */
    public static Change.Put claimFreed(
            DecodedRecord freed, Request request, Request comparable, long owner, Duration lease) {
        Request old = freed.contents().request();
        boolean inherits =
                isBeforeDeadline(freed) && MessageDigest.isEqual(old.fingerprint(), comparable.fingerprint());
        Request bound = inherits ? request.withDownstreamSeed(Digests.downstreamSeed(old)) : request;
        // A rerun's window opens here, and not at the creation time, which the store keeps.
        long opened = inherits
                ? freed.stored().deadline() - old.retention().toMillis()
                : freed.stored().readAt();
        return new Change.Put(
                new RecordData(bound, new Progress(owner, "", 0, "", opened), Asking.NONE, NO_STEPS), false, lease);
    }

    /** In doubt or interrupted to running, under a new owner. A pending step stays pending. */
    public static Change.Put takeOver(DecodedRecord found, long owner, Duration lease) {
        RecordData current = found.contents();
        Progress old = current.progress();
        long resumedAt = isBetweenSteps(current) ? found.stored().readAt() : old.resumedAt();
        return put(current, new Progress(owner, old.step(), old.finishedSteps(), "", resumedAt), lease);
    }

    /** Absent to completed, in the transaction that holds the work's own writes. */
    public static Change.Put commit(Request request, byte[] ending) {
        return new Change.Put(new RecordData(request, Progress.NONE, Asking.NONE, ending), true, request.retention());
    }

    // The owner's transitions. Each ends an asker's turn, since an answer to an older question no longer counts.

    /** Starts a new lease, which also lifts a doubt that came only from the last one running out. */
    public static Transition renew(Duration lease) {
        return current -> hasStopped(current) ? new Change.Keep() : put(current, current.progress(), lease);
    }

    /** To completed. */
    public static Transition complete(byte[] ending) {
        return current -> commit(current.request(), ending);
    }

    /** To in doubt, or between steps to interrupted. The deadline becomes the time at which the doubt began. */
    public static Transition stop(String cause) {
        return current -> hasStopped(current)
                ? new Change.Keep()
                : put(current, current.progress().stopped(cause), Duration.ZERO);
    }

    /** To absent, after an attempt that did nothing. Finished steps keep the record, as interrupted. */
    public static Transition release(String cause) {
        return current -> {
            int finished = current.progress().finishedSteps();
            if (finished > 0) {
                return put(current, current.progress().at("", finished).stopped(cause), Duration.ZERO);
            }
            boolean inherited = current.request().downstreamSeed().length > 0;
            return inherited ? free(current) : new Change.Delete();
        };
    }

    /** Notes that an outside step is about to run: from here on, stopping means doubt. */
    public static Transition beginStep(String step, Duration lease) {
        return current ->
                put(current, current.progress().at(step, current.progress().finishedSteps()), lease);
    }

    /** Takes back {@link #beginStep}, after a step that did nothing. */
    public static Transition cancelStep(Duration lease) {
        return beginStep("", lease);
    }

    /** Records how a step ended, so that it never runs again. */
    public static Transition finishStep(String step, byte[] ending, Duration lease) {
        return current -> new Change.Put(withStep(current, step, ending), false, lease);
    }

    // Settling a doubt.

    /** Takes or prolongs the turn to ask. The deadline is kept, because the settle delay counts from it. */
    public static Change.Put ask(DecodedRecord found, RecordData current, long asker, Duration term) {
        return put(
                current,
                new Asking(
                        asker, found.now() + term.toMillis(), current.asking().asks()));
    }

    /** Ends a turn that settled nothing, and tells the sweep to back off. */
    public static Transition stillUnknown(DecodedRecord found) {
        int asks = found.contents().asking().asks();
        long backOff = Math.min(FIRST_BACK_OFF_MILLIS << Math.min(asks, 20), LONGEST_BACK_OFF_MILLIS);
        return current -> put(current, new Asking(0, found.now() + backOff, asks + 1));
    }

    /** Whether "it did not happen" counts, given as the answer to a question put after this read. */
    public static boolean hasSettled(DecodedRecord found, Duration settle) {
        return found.stored().readAt() >= settlesAt(found, settle);
    }

    /**
     * When the request of a record in doubt can no longer take effect, on the store's clock. An owner that went silent
     * has not said that it gave up, and may have sent its request just before its lease ran out.
     */
    public static long settlesAt(DecodedRecord found, Duration settle) {
        RecordData contents = found.contents();
        Duration stillAtWork =
                hasStopped(contents) ? Duration.ZERO : contents.request().workTime();
        return found.stored().deadline() + stillAtWork.plus(settle).toMillis();
    }

    /** Ends a turn whose "it did not happen" came too early to count, and tells the sweep when it will. */
    public static Transition askAgainOnceSettled(DecodedRecord found, Duration settle) {
        long settledAt = settlesAt(found, settle);
        return current -> put(current, new Asking(0, settledAt, current.asking().asks()));
    }

    /** In doubt to completed, or with a pending step to interrupted after it. The owner is superseded. */
    public static Transition happened(byte[] ending) {
        return current -> current.request().stepped()
                ? resolvedStep(withStep(current, current.progress().step(), ending))
                : commit(current.request(), ending);
    }

    /** In doubt to absent, or with finished steps to interrupted after those. The owner is superseded. */
    public static Transition didNotHappen() {
        return current -> {
            if (current.progress().finishedSteps() > 0) {
                return resolvedStep(current);
            }
            // Transactional work has no downstream key to pass on.
            return current.request().kind() == RecordData.Kind.TRANSACTIONAL ? new Change.Delete() : free(current);
        };
    }

    /** Interrupted to completed without a result, so that no step runs again. */
    public static Transition abandon() {
        return complete(StoredOutcome.of(StoredOutcome.Kind.NOT_STORED).write());
    }

    private static Change.Put free(RecordData current) {
        return put(current, Progress.FREED, current.request().retention());
    }

    private static Change.Put resolvedStep(RecordData contents) {
        Progress old = contents.progress();
        return put(contents, old.at("", old.finishedSteps()).ownedBy(0).stopped("a step was resolved"), Duration.ZERO);
    }

    private static RecordData withStep(RecordData current, String step, byte[] ending) {
        Journal journal = Journal.read(current.payload()).with(step, ending);
        return new RecordData(
                current.request(), current.progress().at("", journal.size()), Asking.NONE, journal.write());
    }

    private static Change.Put put(RecordData current, Progress progress, Duration term) {
        return new Change.Put(new RecordData(current.request(), progress, Asking.NONE, current.payload()), false, term);
    }

    private static Change.Put put(RecordData current, Asking asking) {
        return new Change.Put(
                new RecordData(current.request(), current.progress(), asking, current.payload()), false, null);
    }

    private static boolean hasStopped(RecordData contents) {
        return !contents.progress().cause().isEmpty();
    }

    private static boolean isBetweenSteps(RecordData contents) {
        return contents.request().stepped() && contents.progress().step().isEmpty();
    }

    private static boolean isBeingAsked(DecodedRecord entry) {
        Asking asking = entry.contents().asking();
        return asking.asker() != 0 && asking.until() > entry.stored().readAt();
    }

    /** The window opens when the downstream may first have seen the key, so reruns do not prolong it. */
    private static boolean isWithin(Duration window, DecodedRecord entry) {
        long opened =
                Math.max(entry.stored().createdAt(), entry.contents().progress().resumedAt());
        return entry.stored().readAt() - opened < window.toMillis();
    }
}
