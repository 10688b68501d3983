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

    /** Returns the call's idempotency key. */
    public String key() {
        return attempt.key();
    }

    /**
     * Returns the key to send to the downstream system, either as its idempotency key or as a reference that a resolver
     * can look up. It is a UUID. It is the same for every attempt at one request, and different for every other
     * request, credential or step.
     */
    public String downstreamKey() {
        return attempt.downstreamKey();
    }

    /**
     * Returns whether an earlier attempt may already have had the effect. Only the policies {@link Doubt#rerun()} and
     * {@link Doubt#rerunWithin} allow that.
     */
    public boolean isRerun() {
        return attempt.isRerun();
    }

    /**
     * Returns whether this attempt's lease is known to be valid. It is false if this node was frozen, or could not
     * reach the store, for a whole lease. Others may then resolve the record. Long work can check this just before its
     * side effect, and if it is false, call {@link #nothingHappened()} and throw.
     */
    public boolean holdsLease() {
        return attempt.holdsLease();
    }

    /**
     * Declares that this attempt had no effect and will have none. If the work then throws, the key is freed, and a
     * retry runs the work again. If the work returns, its result is stored as usual. If this attempt is a rerun, the
     * record goes back into doubt instead, because the earlier attempt may still have had the effect.
     */
    public void nothingHappened() {
        attempt.nothingHappened();
    }

    /**
     * Declares that the request may be taking effect under a record of its own, such as durable work that goes on, so
     * that a retry is safe. It frees the key as {@link #nothingHappened()} does, but {@link Operation#cancel} then
     * reports {@link State#RUNNING} until a retry completes the key or the retention ends. That holds even if a later
     * attempt is resolved as "it did not happen".
     *
     * @throws IllegalStateException in a step
     */
    public void continuesElsewhere() {
        attempt.continuesElsewhere();
    }

    /**
     * Puts the record in doubt now, while the work keeps waiting for a late answer. If the work then returns before
     * anyone has resolved the record, its result resolves the record. The settle delay starts at this call.
     *
     * @param cause an explanation for an operator; up to 200 characters of it are stored, as plain text
     * @return a stage that completes when the doubt is stored, or when the wait for the store times out; it never fails
     */
    public CompletionStage<@Nullable Void> markInDoubt(String cause) {
        return attempt.markInDoubt(cause);
    }
}
