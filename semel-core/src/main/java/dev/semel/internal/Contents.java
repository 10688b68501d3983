package dev.semel.internal;

import java.time.Duration;

/**
 * All that Semel keeps in a record. {@link HeaderFormat} turns the first three components into the record's header.
 *
 * @param payload the {@link Ending} of a completed record, or the {@link Journal} of an unfinished one
 */
@SuppressWarnings("ArrayRecordComponent")
public record Contents(Request request, Progress progress, Asking asking, byte[] payload) {

    /**
     * The call that a record is bound to. It never changes.
     *
     * @param credential a digest salted with the record's id, or no bytes
     * @param stepped whether the operation keeps all its effects inside steps
     */
    public record Request(
            String namespace,
            String operation,
            byte[] fingerprint,
            byte[] credential,
            String reference,
            Duration retention,
            boolean stepped) {}

    /**
     * How far the work has got.
     *
     * @param owner the token of the attempt that may write, or 0 if none may
     * @param step the outside step that has begun and not ended, or empty
     * @param cause why the owner stopped, or empty if it has not said that it did
     * @param resumedAt when a retry last resumed between two steps, or 0: no pending step began before that
     */
    public record Progress(long owner, String step, int finishedSteps, String cause, long resumedAt) {
        static final Progress NONE = new Progress(0, "", 0, "", 0);

        Progress ownedBy(long newOwner) {
            return new Progress(newOwner, step, finishedSteps, cause, resumedAt);
        }

        Progress at(String newStep, int newFinishedSteps) {
            return new Progress(owner, newStep, newFinishedSteps, "", resumedAt);
        }

        Progress stopped(String newCause) {
            return new Progress(owner, step, finishedSteps, newCause, resumedAt);
        }
    }

    /**
     * Who is asking the downstream about a record in doubt. Times are on the store's clock.
     *
     * @param asker the token of the node that is asking, or 0
     * @param until while there is an asker, when its turn runs out; otherwise, when the sweep may ask again
     * @param asks how many answers have settled nothing
     */
    public record Asking(long asker, long until, int asks) {
        static final Asking NONE = new Asking(0, 0, 0);
    }
}
