package dev.semel.spring.internal.method;

import dev.semel.Codec;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads back the first result of each class, and logs an error if a replay would fail or differ. Otherwise that shows
 * only when a client retries in production. The result is stored all the same, since a mended mapper may read it.
 */
final class RehearsedCodec implements Codec<Object> {
    private static final Logger log = LoggerFactory.getLogger(RehearsedCodec.class);

    private final Declaration declaration;
    private final Codec<Object> codec;
    private final Set<Class<?>> rehearsed = ConcurrentHashMap.newKeySet();

    RehearsedCodec(Declaration declaration, Codec<Object> codec) {
        this.declaration = declaration;
        this.codec = codec;
    }

    @Override
    public byte[] encode(Object value) throws Exception {
        byte[] bytes = codec.encode(value);
        if (rehearsed.add(value.getClass())) {
            rehearse(value, bytes);
        }
        return bytes;
    }

    @Override
    public Object decode(byte[] bytes) throws Exception {
        return codec.decode(bytes);
    }

    private void rehearse(Object value, byte[] bytes) {
        try {
            if (differ(value, codec.decode(bytes))) {
                log.error(
                        "A replay of {} would differ from its first result. Look for ignored or read-only properties,"
                                + " and for a subclass of the declared type",
                        declaration);
            }
        } catch (Exception e) {
            // The mapper's message may quote the result.
            log.error(
                    "Retries of {} will fail, because the mapper cannot read its result back ({}). Declare a concrete"
                            + " type that it can construct",
                    declaration,
                    e.getClass().getName());
        }
    }

    private static boolean differ(Object first, Object replay) {
        try {
            return !Arrays.equals(Fingerprint.of(first), Fingerprint.of(replay));
        } catch (IllegalArgumentException cannotBeCompared) {
            return false;
        }
    }
}
