package dev.semel.servlet.internal.form;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.Sha256;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Signs and checks form tokens.
 *
 * <p>A token is 48 bytes in URL-safe Base64: the format's version (1), the second at which it expires (8), a number
 * (15) that is random or derived from a {@link PageId}, and the start of an HMAC-SHA-256 (24) over those, the user and
 * the form. It holds nothing about the user.
 */
public final class TokenSigner {
    /** How far apart the clocks of the nodes may be. A form's record outlasts its token by twice this. */
    public static final Duration CLOCK_SKEW = Duration.ofMinutes(30);

    private static final byte VERSION = 1;
    private static final int RANDOM_BYTES = 15;
    private static final int SIGNED_BYTES = 1 + Long.BYTES + RANDOM_BYTES;
    private static final int MAC_BYTES = 24;
    private static final Pattern SHAPE = Pattern.compile("[-_0-9A-Za-z]{64}");
    private static final SecureRandom RANDOM = new SecureRandom();

    /** The result of checking a token. */
    sealed interface Verdict {}

    /** A token that may be used, and its idempotency key. */
    record Valid(String key) implements Verdict {}

    /**
     * A genuine token that may no longer be used.
     *
     * @param remembered whether its record, if it was ever used, must still be in the store
     */
    record Expired(String key, boolean remembered) implements Verdict {}

    /** A token that is damaged, or is for another user or form. */
    record Foreign() implements Verdict {}

    private final List<SecretKeySpec> keys;
    private final Duration lifetime;
    private final InstantSource clock;

    TokenSigner(List<String> secrets, Duration lifetime, InstantSource clock) {
        this.keys = secrets.stream()
                .map(secret -> new SecretKeySpec(secret.getBytes(UTF_8), "HmacSHA256"))
                .toList();
        this.lifetime = lifetime;
        this.clock = clock;
    }

    /** Returns random bytes as text that is safe in a cookie or an attribute. */
    static String randomText(int bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(random(bytes));
    }

    /** Returns when a token that is issued now expires, as an epoch second. */
    long nextExpiry() {
        return clock.instant().plus(lifetime).getEpochSecond();
    }

    /**
     * Checks an expiry. One from when the lifetime was longer is refused, because the token would outlast its record.
     */
    boolean accepts(long expiry) {
        long secondsLeft = expiry - clock.instant().getEpochSecond();
        return secondsLeft >= 0 && secondsLeft <= lifetime.plus(CLOCK_SKEW).toSeconds();
    }

    String issue(String user, String form) {
        return sign(unsigned(nextExpiry(), random(RANDOM_BYTES)), user, form);
    }

    /**
     * Returns the token of the form at this place of a page. Its key is the same on every node and under every secret.
     */
    String derive(String user, String form, PageId page, List<String> place) {
        return sign(unsigned(form, page, place), user, form);
    }

    /** Returns the key of the token that {@link #derive} gives. */
    String keyOf(String form, PageId page, List<String> place) {
        return keyOf(unsigned(form, page, place));
    }

    Verdict check(String text, String user, String form) {
        if (!SHAPE.matcher(text).matches()) {
            return new Foreign();
        }
        byte[] token = Base64.getUrlDecoder().decode(text);
        byte[] mac = Arrays.copyOfRange(token, SIGNED_BYTES, token.length);
        if (token[0] != VERSION
                || keys.stream().noneMatch(key -> MessageDigest.isEqual(mac, mac(key, token, user, form)))) {
            return new Foreign();
        }
        long expiry = ByteBuffer.wrap(token).getLong(1);
        return accepts(expiry)
                ? new Valid(keyOf(token))
                : new Expired(keyOf(token), clock.instant().minus(CLOCK_SKEW).getEpochSecond() < expiry);
    }

    /** Returns the start of a SHA-256 over the texts. */
    static byte[] hash(List<String> texts, int length) {
        MessageDigest sha256 = Sha256.newDigest();
        texts.forEach(text -> sha256.update((text.length() + " " + text).getBytes(UTF_8)));
        return Arrays.copyOf(sha256.digest(), length);
    }

    private static byte[] unsigned(String form, PageId page, List<String> place) {
        List<String> texts = new ArrayList<>(place);
        texts.addAll(List.of(form, page.text()));
        return unsigned(page.expiry(), hash(texts, RANDOM_BYTES));
    }

    private static byte[] unsigned(long expiry, byte[] number) {
        return ByteBuffer.allocate(SIGNED_BYTES)
                .put(VERSION)
                .putLong(expiry)
                .put(number)
                .array();
    }

    private String sign(byte[] unsigned, String user, String form) {
        ByteBuffer token =
                ByteBuffer.allocate(SIGNED_BYTES + MAC_BYTES).put(unsigned).put(mac(keys.get(0), unsigned, user, form));
        return Base64.getUrlEncoder().encodeToString(token.array());
    }

    private static String keyOf(byte[] token) {
        return "form-" + HexFormat.of().formatHex(token, 1, SIGNED_BYTES);
    }

    private static byte[] mac(SecretKeySpec key, byte[] token, String user, String form) {
        ByteBuffer message = ByteBuffer.allocate(
                        SIGNED_BYTES + Integer.BYTES + Character.BYTES * (user.length() + form.length()))
                .put(token, 0, SIGNED_BYTES)
                .putInt(user.length());
        message.asCharBuffer().put(user).put(form);
        try {
            Mac mac = Mac.getInstance(key.getAlgorithm());
            mac.init(key);
            return Arrays.copyOf(mac.doFinal(message.array()), MAC_BYTES);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every Java runtime must offer HmacSHA256", e);
        }
    }

    static byte[] random(int length) {
        byte[] bytes = new byte[length];
        RANDOM.nextBytes(bytes);
        return bytes;
    }
}
