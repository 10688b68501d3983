package dev.semel;

import dev.semel.internal.run.RunningAttempt;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** One run of an operation's work, or of an outside step. Any thread may use it until the work ends. */
public final class Attempt {

    private final RunningAttempt attempt;

    Attempt(RunningAttempt attempt) {
        this.attempt = attempt;
    }

    /** The call's idempotency key. */
    public String key() {
        return attempt.key();
    }

    /**
     * The key to give the downstream system, as its own idempotency key or as a reference that a resolver can look up.
     * It is a UUID, the same for every attempt at one request and different for every other request, credential or step.
     */
    public String downstreamKey() {
        return attempt.downstreamKey();
    }

    /** Whether an earlier attempt may have had the effect already, which only {@link Doubt#rerun()} allows. */
    public boolean isRerun() {
        return attempt.isRerun();
    }

    /**
     * Whether this attempt's lease is known to be live. It is not if the node has been frozen, or cut off from the
     * store, for a whole lease; the record may then be resolved without it. Long work can check this just before its
     * effect, and if it is false, call {@link #nothingHappened()} and throw.
     */
    public boolean holdsLease() {
        return attempt.holdsLease();
    }

    /**
     * Says that this attempt had no effect and will have none, so that if the work then throws, the key is freed for a
     * fresh run. Work that returns is recorded all the same. A rerun returns to doubt, since it cannot speak for the
     * attempt before it.
     */
    public void nothingHappened() {
        attempt.nothingHappened();
    }

    /**
     * Puts the record in doubt now, while the work goes on waiting for a late answer. If the work then returns, and
     * nobody has resolved the record, the result settles the doubt. The settle delay counts from this call.
     *
     * @param cause what a person will read; stored as it is, up to 200 characters
     * @return a stage that completes, never exceptionally, once that is stored or the store has been given enough time
     */
    public CompletionStage<@Nullable Void> markInDoubt(String cause) {
        return attempt.markInDoubt(cause);
    }
}
