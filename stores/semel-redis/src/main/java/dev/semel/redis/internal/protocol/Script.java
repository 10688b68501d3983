package dev.semel.redis.internal.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.lettuce.core.codec.Base16;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A Lua script. Its first argument is the time at which its caller gives up, and its last is how many replicas the caller
 * will wait for. It starts its reply with the server's time.
 */
public final class Script {
    public static final Script BATCH = new Script("records.lua", "batch.lua");
    public static final Script UPLOAD = new Script("records.lua", "upload.lua");
    public static final Script EDIT = new Script("records.lua", "entries.lua", "edit.lua");
    public static final Script HISTORY = new Script("entries.lua", "history.lua");
    public static final Script LEASE = new Script("lease.lua");
    public static final Script COUNTER = new Script("counter.lua");

    private final byte[] source;
    private final byte[] digest;

    /** Joins the files after the prelude, because a script cannot call another. */
    private Script(String... files) {
        source = (read("prelude.lua") + Stream.of(files).map(Script::read).collect(Collectors.joining()))
                .getBytes(US_ASCII);
        digest = Base16.digest(source).getBytes(US_ASCII);
    }

    private static String read(String file) {
        try (InputStream in = Objects.requireNonNull(Script.class.getResourceAsStream(file), file)) {
            return new String(in.readAllBytes(), US_ASCII);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public byte[] source() {
        return source;
    }

    public byte[] digest() {
        return digest;
    }
}
