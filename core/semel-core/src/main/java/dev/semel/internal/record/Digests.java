package dev.semel.internal.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.Sha256;
import dev.semel.store.RecordId;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.UUID;

/** Everything that Semel derives by hashing. Stored records and downstream systems rely on each, so none may change. */
public final class Digests {
    private static final int CREDENTIAL_BYTES = 16;

    private Digests() {}

    /** The id of a record. The caller and the tenant are empty where there is none. */
    public static RecordId recordId(String namespace, String operation, String caller, String tenant, String key) {
        byte[] digest = tenant.isEmpty()
                ? ofFields(namespace.getBytes(UTF_8), operation.getBytes(UTF_8), caller.getBytes(UTF_8))
                : ofFields(
                        namespace.getBytes(UTF_8),
                        operation.getBytes(UTF_8),
                        caller.getBytes(UTF_8),
                        tenant.getBytes(UTF_8));
        byte[] keyBytes = key.getBytes(UTF_8);
        return RecordId.of(ByteBuffer.allocate(RecordId.DIGEST_BYTES + keyBytes.length)
                .put(digest, 0, RecordId.DIGEST_BYTES)
                .put(keyBytes)
                .array());
    }

    /** What is stored of a credential. The salt keeps two records of one credential from looking related. */
    public static byte[] credential(RecordId id, byte[] credentialDigest) {
        return Arrays.copyOf(ofFields(id.bytes(), credentialDigest), CREDENTIAL_BYTES);
    }

    /** The downstream key, as a version 8 UUID. The step is empty where there is none. */
    public static String downstreamKey(RecordId id, RecordData.Request request, String step) {
        ByteBuffer digest = ByteBuffer.wrap(ofFields(id.bytes(), downstreamSeed(request), step.getBytes(UTF_8)));
        long high = (digest.getLong() & ~0xF000L) | 0x8000L;
        long low = (digest.getLong() >>> 2) | Long.MIN_VALUE;
        return new UUID(high, low).toString();
    }

    /** What a record's downstream keys are made from. The credential counts, so that two users never share a key. */
    static byte[] downstreamSeed(RecordData.Request request) {
        if (request.downstreamSeed().length > 0) {
            return request.downstreamSeed();
        }
        return request.credential().length == 0
                ? request.fingerprint()
                : ofFields(request.fingerprint(), request.credential());
    }

    /** Names an attempt, and the step that it is at, in the printed id of a record. */
    public static int attemptTag(Progress progress) {
        byte[] owner = ByteBuffer.allocate(Long.BYTES).putLong(progress.owner()).array();
        return ByteBuffer.wrap(ofFields(owner, progress.step().getBytes(UTF_8))).getInt();
    }

    /** Each field follows its length, in four bytes, so that no two lists of fields hash the same bytes. */
    private static byte[] ofFields(byte[]... fields) {
        MessageDigest digest = Sha256.newDigest();
        for (byte[] field : fields) {
            digest.update(
                    ByteBuffer.allocate(Integer.BYTES).putInt(field.length).array());
            digest.update(field);
        }
        return digest.digest();
    }
}
