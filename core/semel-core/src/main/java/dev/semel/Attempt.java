package dev.semel;

import dev.semel.internal.Text;
import dev.semel.internal.Threads;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.lease.LeaseHolder;
import dev.semel.internal.record.Digests;
import dev.semel.internal.record.PrintedId;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.runtime.Stages;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** One run of an operation's work, or of an outside step. Any thread may use it until the work ends. */
public final class Attempt {

    private static final int LONGEST_CAUSE = 200;

    private final LeaseHolder hold;
    private final String step;
    private final boolean rerun;
    private final Duration patience;
    private volatile boolean nothingHappened;
    private volatile boolean over;

    public Attempt(LeaseHolder hold, String step, boolean rerun, Duration patience) {
        this.hold = hold;
        this.step = step;
        this.rerun = rerun;
        this.patience = patience;
    }

    /** The call's idempotency key. */
    public String key() {
        return PrintedId.keyOf(hold.id());
    }

    /**
     * The key to give the downstream system, as its own idempotency key or as a reference that a resolver can look up.
     * It is a UUID, the same for every attempt at one request and different for every other request, credential or step.
     */
    public String downstreamKey() {
        return Digests.downstreamKey(hold.id(), hold.contents().request(), step);
    }

    /** Whether an earlier attempt may have had the effect already, which only {@link Doubt#rerun()} allows. */
    public boolean isRerun() {
        return rerun;
    }

    /**
     * Whether this attempt's lease is known to be live. It is not if the node has been frozen, or cut off from the
     * store, for a whole lease; the record may then be resolved without it. Long work can check this just before its
     * effect, and if it is false, call {@link #nothingHappened()} and throw.
     */
    public boolean holdsLease() {
        return !over && hold.isLive();
    }

    /**
     * Says that this attempt had no effect and will have none, so that if the work then throws, the key is freed for a
     * fresh run. Work that returns is recorded all the same. A rerun returns to doubt, since it cannot speak for the
     * attempt before it.
     */
    public void nothingHappened() {
        nothingHappened = true;
    }

    /**
     * Puts the record in doubt now, while the work goes on waiting for a late answer. If the work then returns, and
     * nobody has resolved the record, the result settles the doubt. The settle delay counts from this call.
     *
     * @param cause what a person will read; stored as it is, up to 200 characters
     * @return a stage that completes, never exceptionally, once that is stored or the store has been given enough time
     */
    public CompletionStage<@Nullable Void> markInDoubt(String cause) {
        if (over) {
            return CompletableFuture.completedStage(null);
        }
        String text = cause.isBlank() ? "the work gave no reason" : Text.cut(cause, LONGEST_CAUSE);
        return Stages.within(patience, () -> hold.write(List.of(StateMachine.stop(text))))
                .handleAsync((stored, failure) -> null, Threads.WORKERS);
    }

    /** The cause to store for work that threw. It leaves out the exception's message, which may hold a secret. */
    public static String causeOf(Throwable thrown) {
        return Text.cut("the work threw " + thrown.getClass().getName(), LONGEST_CAUSE);
    }

    /** Ends the attempt. */
    public void end() {
        over = true;
    }

    /** Whether the key, or the step, may be run afresh after the work threw this. */
    public boolean hadNoEffect(Throwable thrown, OperationDefinition<?> operation) {
        return !rerun && (nothingHappened || operation.harmless().test(thrown));
    }
}
