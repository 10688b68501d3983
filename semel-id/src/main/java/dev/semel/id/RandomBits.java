package dev.semel.id;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * One thread's secure random numbers. {@link SecureRandom} is shared and costs many times the rest of a UUID, so it
 * supplies only a thread's first few numbers; a busy thread goes on with AES in counter mode under a key from it.
 *
 * <p>Everything is drawn anew each second, so that copies of a process restored from one snapshot part ways.
 */
final class RandomBits {

    private static final SecureRandom SEEDS = new SecureRandom();
    private static final ThreadLocal<RandomBits> OF_THREAD = ThreadLocal.withInitial(RandomBits::new);
    private static final long SEED_LIFE_MILLIS = 1_000;
    private static final int SEED_BYTES = 32;
    private static final byte[] ZEROS = new byte[4096];

    private ByteBuffer bytes = ByteBuffer.allocate(0);
    private long seededAt = Long.MIN_VALUE;
    private @Nullable Cipher stream;

    private RandomBits() {}

    static RandomBits ofThisThread() {
        return OF_THREAD.get();
    }

    long next(long nowMillis) {
        if (nowMillis < seededAt || nowMillis >= seededAt + SEED_LIFE_MILLIS) {
            seededAt = nowMillis;
            stream = null;
            bytes = ByteBuffer.wrap(seed());
        } else if (!bytes.hasRemaining()) {
            refill();
        }
        return bytes.getLong();
    }

    private void refill() {
        try {
            if (stream == null) {
                stream = Cipher.getInstance("AES/CTR/NoPadding");
                byte[] seed = seed();
                stream.init(
                        Cipher.ENCRYPT_MODE, new SecretKeySpec(seed, 0, 16, "AES"), new IvParameterSpec(seed, 16, 16));
            }
            bytes = ByteBuffer.wrap(stream.update(ZEROS));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Version 7 UUIDs need a security provider with AES/CTR/NoPadding.", e);
        }
    }

    private static byte[] seed() {
        byte[] seed = new byte[SEED_BYTES];
        SEEDS.nextBytes(seed);
        return seed;
    }
}
