package dev.semel.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Operation;
import dev.semel.Semel;
import dev.semel.testing.Server;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import org.junit.jupiter.api.Test;

class RedisDocExamplesTest {

    @Test
    void aStoreOpensFromAUrl() {
        String url = Server.REDIS.storeUrl() + "?timeout=30s&prefix=" + Fixtures.newPrefix();

        RedisStore store = RedisStore.create(url);
        Semel semel = Semel.builder(store).build();

        try (store;
                semel) {
            Operation<String> greet = semel.operation("greet", Codec.string()).build();
            Fixtures.eventually(() -> greet.run(Call.of("key"), attempt -> "first"));
            Fixtures.eventually(() ->
                    assertThat(greet.run(Call.of("key"), attempt -> "second")).isEqualTo("first"));
        }
    }

    @Test
    void aStoreSharesTheApplicationsClientAndLeavesItAsItWas() {
        RedisURI redisUri = RedisURI.create(Server.REDIS.storeUrl());
        try (RedisClient client = RedisClient.create(redisUri)) {
            RedisStore store = RedisStore.builder(redisUri)
                    .clientResources(client.getResources())
                    .clientOptions(client.getOptions())
                    .keyPrefix("shop:semel:")
                    .build();
            store.close();

            assertThat(client.getOptions().isAutoReconnect()).isTrue();
            assertThat(client.connect().sync().exists("shop:semel:{0}:layout")).isOne();
        }
    }
}
