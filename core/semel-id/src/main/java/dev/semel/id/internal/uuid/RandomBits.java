package dev.semel.id.internal.uuid;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * One thread's secure random numbers. {@link SecureRandom} is shared and is far slower than the rest of a UUID, so it
 * supplies only a thread's first few numbers; a busy thread continues with AES in counter mode, with a key from it.
 *
 * <p>Everything is drawn anew each second, so that copies of a process restored from one snapshot diverge.
 */
final class RandomBits {
    private static final SecureRandom SEEDS = new SecureRandom();
    private static final ThreadLocal<RandomBits> OF_THREAD = ThreadLocal.withInitial(RandomBits::new);
    private static final long SEED_LIFE_MILLIS = 1_000;
    private static final int INITIAL_NUMBERS = 8;
    private static final int REFILL_NUMBERS = 256;
    private static final byte[] ZEROS = new byte[REFILL_NUMBERS * Long.BYTES];

    private long[] numbers = new long[INITIAL_NUMBERS];
    private int left;
    private long seededAt = Long.MIN_VALUE;
    private @Nullable Keystream keystream;

    private RandomBits() {}

    static RandomBits ofThisThread() {
        return OF_THREAD.get();
    }

    long next(long nowMillis) {
        if (nowMillis < seededAt || nowMillis >= seededAt + SEED_LIFE_MILLIS) {
            seededAt = nowMillis;
            keystream = null;
            load(seed(INITIAL_NUMBERS * Long.BYTES));
        } else if (left == 0) {
            refill();
        }
        return numbers[--left];
    }

    private void refill() {
        try {
            if (keystream == null) {
                keystream = new Keystream();
                numbers = new long[REFILL_NUMBERS];
            }
            load(keystream.next());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Version 7 UUIDs need a security provider with AES/CTR/NoPadding.", e);
        }
    }

    private void load(byte[] bytes) {
        left = bytes.length / Long.BYTES;
        ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).asLongBuffer().get(numbers, 0, left);
    }

    private static byte[] seed(int length) {
        byte[] seed = new byte[length];
        SEEDS.nextBytes(seed);
        return seed;
    }

    private static final class Keystream {
        private final Cipher cipher = Cipher.getInstance("AES/CTR/NoPadding");
        private final byte[] block = new byte[ZEROS.length];

        Keystream() throws GeneralSecurityException {
            cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(seed(16), "AES"), new IvParameterSpec(seed(16)));
        }

        byte[] next() throws GeneralSecurityException {
            if (cipher.update(ZEROS, 0, ZEROS.length, block) != block.length) {
                throw new GeneralSecurityException("The cipher returned fewer bytes than it was given.");
            }
            return block;
        }
    }
}
