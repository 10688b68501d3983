package dev.semel.bench.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.SetArgs;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.async.RedisAsyncCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.NettyCustomizer;
import io.netty.channel.Channel;
import io.netty.handler.flush.FlushConsolidationHandler;
import java.time.Duration;

/**
 * {@code SET NX} to claim and {@code SET} to complete, both with an expiry. Nothing checks the owner or the request.
 * All callers share one connection, which is faster than several because the server then syncs for more at a time.
 */
final class PlainSets implements Client {

    private static final byte[] RUNNING = "running".getBytes(UTF_8);
    private static final SetArgs CLAIM = SetArgs.Builder.nx().px(Duration.ofSeconds(30));
    private static final SetArgs COMPLETE = SetArgs.Builder.px(Duration.ofHours(24));

    private final ClientResources resources;
    private final RedisClient client;
    private final RedisAsyncCommands<byte[], byte[]> redis;

    private PlainSets(String url, ClientResources resources, ClientOptions options) {
        this.resources = resources;
        client = RedisClient.create(resources, url);
        client.setOptions(options);
        redis = client.connect(ByteArrayCodec.INSTANCE).async();
    }

    static PlainSets onDefaults(String url) {
        return new PlainSets(url, ClientResources.create(), ClientOptions.create());
    }

    /** The commands of concurrent callers are sent in one system call, and none has a timer. */
    static PlainSets tuned(String url) {
        NettyCustomizer sharedFlushes = new NettyCustomizer() {
            @Override
            public void afterChannelInitialized(Channel channel) {
                channel.pipeline().addFirst(new FlushConsolidationHandler(256, true));
            }
        };
        TimeoutOptions noTimers =
                TimeoutOptions.builder().timeoutCommands(false).build();
        return new PlainSets(
                url,
                ClientResources.builder().nettyCustomizer(sharedFlushes).build(),
                ClientOptions.builder().timeoutOptions(noTimers).build());
    }

    @Override
    public void call(String key, String result) throws Exception {
        byte[] name = ("pay:" + key).getBytes(UTF_8);
        if (redis.set(name, RUNNING, CLAIM).get(1, MINUTES) == null) {
            throw new IllegalStateException("The new key " + key + " was taken.");
        }
        redis.set(name, result.getBytes(UTF_8), COMPLETE).get(1, MINUTES);
    }

    @Override
    public void close() {
        client.shutdown();
        resources.shutdown(0, 2, SECONDS).awaitUninterruptibly();
    }
}
