package dev.semel.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.codec.StringCodec;

/** An operator's connection to one server. Each character of its strings is one byte. */
final class Admin implements AutoCloseable {
    private final RedisClient client = RedisClient.create(Fixtures.RESOURCES);
    final RedisCommands<String, String> redis;

    Admin(int port) {
        redis = client.connect(new StringCodec(ISO_8859_1), RedisURI.create("127.0.0.1", port))
                .sync();
    }

    static String text(byte[] bytes) {
        return new String(bytes, ISO_8859_1);
    }

    @Override
    public void close() {
        client.shutdown();
    }
}
