package dev.semel;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.Checks;
import dev.semel.internal.Digests;
import dev.semel.internal.Text;
import org.jspecify.annotations.Nullable;

/**
 * One logical request. Every retry of it is an equal call: the same key, caller, payload and credential.
 *
 * <p>Immutable: each method returns a changed copy. Of the caller, the payload and the credential, only digests are
 * stored.
 */
public final class Call {
    private static final int LONGEST_KEY = 255;
    private static final int LONGEST_CALLER = 65_536;
    private static final int LONGEST_REFERENCE = 200;
    private static final byte[] NO_PAYLOAD = Digests.sha256(new byte[0]);

    private final String key;
    private final String caller;
    private final byte @Nullable [] fingerprint;
    private final byte @Nullable [] credential;
    private final String reference;

    private Call(
            String key, String caller, byte @Nullable [] fingerprint, byte @Nullable [] credential, String reference) {
        this.key = key;
        this.caller = caller;
        this.fingerprint = fingerprint;
        this.credential = credential;
        this.reference = reference;
    }

    /**
     * A call with this idempotency key. Keys are compared exactly, as UTF-8 bytes.
     *
     * @throws IllegalArgumentException if the key is null, blank or longer than 255 bytes
     */
    public static Call of(@Nullable String key) {
        return new Call(Checks.identifier("idempotency key", key, LONGEST_KEY), "", null, null, "");
    }

    /**
     * Says who is calling. Each caller has keys of their own, so one never gets another's result.
     *
     * @throws IllegalArgumentException if the caller is null, blank or longer than 65,536 bytes
     */
    public Call caller(@Nullable String caller) {
        return new Call(key, Checks.identifier("caller", caller, LONGEST_CALLER), fingerprint, credential, reference);
    }

    /** Binds the key to what is being asked for. The same key with another payload is refused. */
    public Call payload(byte[] payload) {
        return new Call(key, caller, Digests.sha256(payload), credential, reference);
    }

    /** The same as {@link #payload(byte[])} with the text in UTF-8. */
    public Call payload(String payload) {
        return payload(payload.getBytes(UTF_8));
    }

    /**
     * Binds the key to a credential that has not been checked, for code that cannot tell who the caller is. The same
     * key with another credential is refused: it might be another person, or the same one with a refreshed token.
     */
    public Call credential(byte[] credential) {
        return new Call(key, caller, fingerprint, Digests.sha256(credential), reference);
    }

    /**
     * Adds a business reference, such as an order number, for the resolver or the person who settles a doubt. It is
     * stored as it is, so keep secrets out of it.
     *
     * @throws IllegalArgumentException if it is longer than 200 characters
     */
    public Call reference(String reference) {
        Checks.within("length of a reference", reference.length(), 0, LONGEST_REFERENCE);
        return new Call(key, caller, fingerprint, credential, reference);
    }

    /** The idempotency key. */
    public String key() {
        return key;
    }

    String callerName() {
        return caller;
    }

    boolean hasPayload() {
        return fingerprint != null;
    }

    byte[] fingerprint() {
        return fingerprint == null ? NO_PAYLOAD : fingerprint;
    }

    byte @Nullable [] credentialDigest() {
        return credential;
    }

    String referenceText() {
        return reference;
    }

    @Override
    public String toString() {
        return "Call " + Text.quote(key);
    }
}
