package dev.semel.internal.record;

import java.security.MessageDigest;
import java.time.Duration;

/**
 * All that Semel keeps in a record. {@link HeaderFormat} turns the first three components into the record's header.
 *
 * @param payload the {@link StoredOutcome} of a completed record, or the {@link Journal} of an unfinished one
 */
@SuppressWarnings("ArrayRecordComponent")
public record RecordData(Request request, Progress progress, ResolverTurn resolverTurn, byte[] payload) {

    /** Returns this data with other progress. That ends a resolver's turn, since its answer would be out of date. */
    RecordData with(Progress changed) {
        return new RecordData(request, changed, ResolverTurn.NONE, payload);
    }

    RecordData continuingElsewhere() {
        return new RecordData(request.continuingElsewhere(true), progress, resolverTurn, payload);
    }

    RecordData with(Progress changed, Journal journal) {
        return new RecordData(request, changed, ResolverTurn.NONE, journal.write());
    }

    /**
     * The call that a record is bound to. Only its last component ever changes.
     *
     * @param credential a digest salted with the record's id, or no bytes
     * @param scheme the version of the way in which the fingerprint and the credential were derived
     * @param tenant the call's tenant, or empty
     * @param settle how long after the record falls into doubt the request may still take effect
     * @param workTime how long the work waits for its downstream, or zero if the operation does not say
     * @param downstreamSeed what the downstream keys are made from, where that is not the fingerprint and the
     *     credential: in a record that format version 1 began, or that follows a freed one. Otherwise no bytes.
     * @param continuesElsewhere whether an attempt passed the request to something that may be carrying it out. The key
     *     can then be freed, but not cancelled.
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
            byte[] downstreamSeed,
            boolean continuesElsewhere) {

        /** The settle delay of an operation that names none, and of every record in format version 1. */
        public static final Duration DEFAULT_SETTLE = Duration.ofSeconds(30);

        public Request(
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
            this(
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
                    downstreamSeed,
                    false);
        }

        /** Whether the operation keeps all its effects inside steps. */
        public boolean stepped() {
            return kind == RecordKind.STEPPED || durable();
        }

        public boolean durable() {
            return kind == RecordKind.DURABLE;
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

        /** Returns this request as if it had another's payload. */
        public Request withFingerprintOf(Request other) {
            return copy(kind, other.fingerprint, downstreamSeed, continuesElsewhere);
        }

        Request withDownstreamSeed(byte[] seed) {
            return copy(kind, fingerprint, seed, continuesElsewhere);
        }

        Request asDurable() {
            return copy(RecordKind.DURABLE, fingerprint, downstreamSeed, continuesElsewhere);
        }

        Request continuingElsewhere(boolean continues) {
            return copy(kind, fingerprint, downstreamSeed, continues);
        }

        private Request copy(RecordKind newKind, byte[] newFingerprint, byte[] seed, boolean continues) {
            return new Request(
                    namespace,
                    operation,
                    newFingerprint,
                    credential,
                    reference,
                    retention,
                    newKind,
                    scheme,
                    tenant,
                    settle,
                    workTime,
                    seed,
                    continues);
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
