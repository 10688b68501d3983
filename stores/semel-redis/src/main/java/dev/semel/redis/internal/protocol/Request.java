package dev.semel.redis.internal.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.protocol.CommandType;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Something to send to a server. */
public sealed interface Request {

    /** Returns a plain command, whose arguments are byte arrays or are written as text. */
    static Request of(CommandType type, Object... arguments) {
        return new Plain(type, encode(arguments));
    }

    static List<byte[]> encode(Object... values) {
        return Stream.of(values)
                .map(value ->
                        value instanceof byte[] bytes ? bytes : value.toString().getBytes(UTF_8))
                .toList();
    }

    record Plain(CommandType type, List<byte[]> arguments) implements Request {}

    /**
     * A script call.
     *
     * @param confirmed whether the server must be durable and its replicas must acknowledge the call
     * @param upload a value that is stored under the last key just before the script runs, and expires soon
     */
    @SuppressWarnings("ArrayRecordComponent")
    record Scripted(
            Script script, List<byte[]> keys, List<byte[]> arguments, boolean confirmed, byte @Nullable [] upload)
            implements Request {
        public Scripted(Script script, List<byte[]> keys, List<byte[]> arguments, boolean confirmed) {
            this(script, keys, arguments, confirmed, null);
        }

        public Scripted unconfirmed() {
            return new Scripted(script, keys, arguments, false, upload);
        }
    }
}
