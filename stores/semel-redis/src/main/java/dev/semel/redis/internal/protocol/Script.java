package dev.semel.redis.internal.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.lettuce.core.codec.Base16;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;

/**
 * A Lua script. Its first argument is the time at which its caller gives up, and its last is how many replicas the caller
 * will wait for. It starts its reply with the server's time.
 */
public final class Script {
    public static final Script RECORDS = new Script("records.lua");
    public static final Script LEASE = new Script("lease.lua");
    public static final Script COUNTER = new Script("counter.lua");

    private final byte[] source;
    private final byte[] digest;

    private Script(String file) {
        try (InputStream in = Objects.requireNonNull(Script.class.getResourceAsStream(file), file)) {
            source = in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        digest = Base16.digest(source).getBytes(US_ASCII);
    }

    public byte[] source() {
        return source;
    }

    public byte[] digest() {
        return digest;
    }
}
