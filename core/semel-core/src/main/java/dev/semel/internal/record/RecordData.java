package dev.semel.internal.record;

import java.security.MessageDigest;
import java.time.Duration;
import java.util.Optional;

/**
 * All that Semel keeps in a record. {@link HeaderFormat} turns the first three components into the record's header.
 *
 * @param payload the {@link StoredOutcome} of a completed record, or the {@link Journal} of an unfinished one
 */
@SuppressWarnings("ArrayRecordComponent")
public record RecordData(Request request, Progress progress, ResolverTurn resolverTurn, byte[] payload) {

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
            RecordKind kind,
            int scheme,
            String tenant,
            Duration settle,
            Duration workTime,
            byte[] downstreamSeed) {

        /** The settle delay of an operation that names none, and of every record in format version 1. */
        public static final Duration DEFAULT_SETTLE = Duration.ofSeconds(30);

        /** Whether the operation keeps all its effects inside steps. */
        public boolean stepped() {
            return kind == RecordKind.STEPPED;
        }

        /** Returns whether the other request has the same credential and payload. */
        public boolean matches(Request other) {
            return hasCredentialOf(other) && hasFingerprintOf(other);
        }

        boolean hasCredentialOf(Request other) {
            return MessageDigest.isEqual(credential, other.credential);
        }

        boolean hasFingerprintOf(Request other) {
            return MessageDigest.isEqual(fingerprint, other.fingerprint);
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

    /**
     * How far the work has got.
     *
     * @param owner the token of the attempt that may write, or 0 if none may
     * @param step the name of the outside step whose effect is pending, or empty
     * @param cause why the owner stopped, for people to read; never empty in a phase that has stopped
     * @param resumedAt when a retry last resumed between two steps, or 0: no pending step began before that
     */
    public record Progress(Phase phase, long owner, String step, int finishedSteps, String cause, long resumedAt) {
        static final Progress COMPLETED = new Progress(Phase.COMPLETED, 0, "", 0, "", 0);
        static final Progress FREED = new Progress(Phase.FREED, 0, "", 0, "", 0);

        static Progress claimed(Request request, long owner, long resumedAt) {
            return new Progress(request.stepped() ? Phase.BETWEEN_STEPS : Phase.WORKING, owner, "", 0, "", resumedAt);
        }

        /** Returns the outside step that has begun and not ended, if there is one. */
        public Optional<String> pendingStep() {
            return Optional.of(step).filter(name -> !name.isEmpty());
        }

        Progress takenOver(long newOwner, long newResumedAt) {
            return new Progress(
                    Phase.of(false, phase.hasPendingEffect()), newOwner, step, finishedSteps, "", newResumedAt);
        }

        Progress inStep(String name) {
            return new Progress(Phase.WORKING, owner, name, finishedSteps, "", resumedAt);
        }

        Progress betweenSteps(int finished) {
            return new Progress(Phase.BETWEEN_STEPS, owner, "", finished, "", resumedAt);
        }

        Progress stopped(String newCause) {
            return new Progress(
                    Phase.of(true, phase.hasPendingEffect()), owner, step, finishedSteps, newCause, resumedAt);
        }
    }

    /**
     * Whose turn it is to ask the resolver about a record in doubt. Times are on the store's clock.
     *
     * @param token that of the node that is asking, or 0
     * @param until while a node is asking, when its turn runs out; otherwise, when the sweep may ask again
     * @param unknownAnswers how many answers have resolved nothing
     */
    public record ResolverTurn(long token, long until, int unknownAnswers) {
        static final ResolverTurn NONE = new ResolverTurn(0, 0, 0);
    }
}
