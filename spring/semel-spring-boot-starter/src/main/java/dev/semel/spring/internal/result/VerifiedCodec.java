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
 * Checks that each result of a method reads back unchanged. If it does not, a marker is stored in its place, and
 * retries are told that the result is unavailable. Throwing instead would roll back correct transactional work.
 */
final class VerifiedCodec implements Codec<Object> {
    private static final Logger log = LoggerFactory.getLogger(VerifiedCodec.class);

    /** Stored, so it must not change. It is not JSON, so 0.1.0 does not replay it either. */
    private static final byte[] NOT_STORED = "<semel: the result did not read back>".getBytes(US_ASCII);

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
        Optional<String> problem = RoundTripCheck.findProblem(codec, value, bytes, sentAsJson);
        if (problem.isEmpty()) {
            return bytes;
        }
        if (reported.add(value.getClass())) {
            log.error(
                    "Retries of {} will be told that its result is unavailable, because {}",
                    declaration,
                    problem.get());
        }
        return NOT_STORED.clone();
    }

    @Override
    public Object decode(byte[] bytes) throws Exception {
        if (Arrays.equals(bytes, NOT_STORED)) {
            throw new IOException("The result of " + declaration + " was not stored, because it did not read back"
                    + " unchanged. The first call logged the difference");
        }
        return codec.decode(bytes);
    }
}
