package dev.semel.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.NestedMultiOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.util.stream.Stream;

/** An operator's connection to one server. Each character of its strings is one byte. */
final class Admin implements AutoCloseable {
    private final RedisClient client = RedisClient.create(Fixtures.RESOURCES);
    final RedisCommands<String, String> redis;

    Admin(int port) {
        redis = client.connect(new StringCodec(ISO_8859_1), RedisURI.create("127.0.0.1", port))
                .sync();
    }

    /** Sends a command that Lettuce has no method for. */
    void send(CommandType type, Object... words) {
        CommandArgs<String, String> arguments = new CommandArgs<>(StringCodec.UTF8);
        Stream.of(words).map(String::valueOf).forEach(arguments::add);
        redis.dispatch(type, new NestedMultiOutput<>(StringCodec.UTF8), arguments);
    }

    static String text(byte[] bytes) {
        return new String(bytes, ISO_8859_1);
    }

    @Override
    public void close() {
        client.shutdown();
    }
}
