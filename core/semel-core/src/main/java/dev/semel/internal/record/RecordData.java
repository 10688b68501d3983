package dev.semel.internal.record;

import java.time.Duration;

/**
 * All that Semel keeps in a record. {@link HeaderFormat} turns the first three components into the record's header.
 *
 * @param payload the {@link StoredOutcome} of a completed record, or the {@link Journal} of an unfinished one
 */
@SuppressWarnings("ArrayRecordComponent")
public record RecordData(Request request, Progress progress, Asking asking, byte[] payload) {

    /**
     * The call that a record is bound to. It never changes.
     *
     * @param credential a digest salted with the record's id, or no bytes
     * @param scheme the version of the way in which the fingerprint and the credential were derived
     * @param tenant the call's tenant, or empty
     * @param settle how long after the record falls into doubt the request may still take effect
     * @param workTime how long the work waits for its downstream, or zero if the operation does not say
     * @param downstreamSeed what the downstream keys are made from, where that is not the fingerprint and the
     *     credential: in a record that format version 1 began, or that follows a freed one. Otherwise no bytes.
     */
    public record Request(
            String namespace,
            String operation,
            byte[] fingerprint,
            byte[] credential,
            String reference,
            Duration retention,
            Kind kind,
            int scheme,
            String tenant,
            Duration settle,
            Duration workTime,
            byte[] downstreamSeed) {

        /** The settle delay of an operation that names none, and of every record in format version 1. */
        public static final Duration DEFAULT_SETTLE = Duration.ofSeconds(30);

        /** Whether the operation keeps all its effects inside steps. */
        public boolean stepped() {
            return kind == Kind.STEPPED;
        }

        Request withDownstreamSeed(byte[] seed) {
            return new Request(
                    namespace,
                    operation,
                    fingerprint,
                    credential,
                    reference,
                    retention,
                    kind,
                    scheme,
                    tenant,
                    settle,
                    workTime,
                    seed);
        }
    }

    /** The kind of operation that made a record. Format version 1 stored transactional records as leased. */
    public enum Kind {
        LEASED(0),
        STEPPED(1),
        TRANSACTIONAL(2);

        final int number;

        Kind(int number) {
            this.number = number;
        }
    }

    /**
     * How far the work has got.
     *
     * @param owner the token of the attempt that may write, or 0 if none may
     * @param step the outside step that has begun and not ended, or empty
     * @param cause why the owner stopped, or empty if it has not said that it did
     * @param resumedAt when a retry last resumed between two steps, or 0: no pending step began before that
     * @param freed whether the key is free, and the record is kept only to pass its downstream key to the next claim
     */
    public record Progress(long owner, String step, int finishedSteps, String cause, long resumedAt, boolean freed) {
        static final Progress NONE = new Progress(0, "", 0, "", 0);
        static final Progress FREED = new Progress(0, "", 0, "", 0, true);

        /** The progress of a record whose key is not free. */
        public Progress(long owner, String step, int finishedSteps, String cause, long resumedAt) {
            this(owner, step, finishedSteps, cause, resumedAt, false);
        }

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
