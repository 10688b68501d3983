package dev.semel.spring.internal.result;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.semel.Codec;
import dev.semel.spring.internal.declaration.MethodDeclaration;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads back each result of a method. In place of one that would differ it stores a mark, so that a retry hears that
 * the result is unavailable. Throwing would roll back transactional work that has nothing wrong with it.
 */
final class VerifiedCodec implements Codec<Object> {
    private static final Logger log = LoggerFactory.getLogger(VerifiedCodec.class);

    /** Stored, so it must not change. It is not JSON, so 0.1.0 does not replay it either. */
    private static final byte[] WITHHELD = "<semel: the result did not read back>".getBytes(US_ASCII);

    private final MethodDeclaration declaration;
    private final Codec<Object> codec;
    private final boolean sentAsJson;
    private final Set<Class<?>> reported = ConcurrentHashMap.newKeySet();

    /** @param sentAsJson whether the caller sees only the result's JSON, so that the same JSON is the same result */
    VerifiedCodec(MethodDeclaration declaration, Codec<Object> codec, boolean sentAsJson) {
        this.declaration = declaration;
        this.codec = codec;
        this.sentAsJson = sentAsJson;
    }

    @Override
    public byte[] encode(Object value) throws Exception {
        byte[] bytes = codec.encode(value);
        Optional<String> fault = sentAsJson && RoundTripCheck.encodesAlike(codec, bytes)
                ? Optional.empty()
                : RoundTripCheck.fault(codec, value, bytes);
        if (fault.isEmpty()) {
            return bytes;
        }
        if (reported.add(value.getClass())) {
            log.error("Retries of {} will hear that its result is unavailable, because {}", declaration, fault.get());
        }
        return WITHHELD.clone();
    }

    @Override
    public Object decode(byte[] bytes) throws Exception {
        if (Arrays.equals(bytes, WITHHELD)) {
            throw new IOException("The result of " + declaration + " was not stored, because it did not read back as"
                    + " it was. The first call logged where");
        }
        return codec.decode(bytes);
    }
}
