package dev.semel.spring.internal.boot;

import dev.semel.internal.StoreTimeouts;
import dev.semel.redis.RedisStore;
import dev.semel.store.Store;
import io.lettuce.core.RedisURI;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisNode;
import org.springframework.data.redis.connection.RedisPassword;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Opens a Redis store. It has connections of its own, since the application's may resend commands. */
final class RedisStoreFactory {
    private static final String FACTORY = "org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory";

    private RedisStoreFactory() {}

    static Store open(StoreFactory stores) {
        SemelProperties.Redis redis = stores.properties().redis();
        RedisStore.Builder store =
                redis.url() == null ? withApplicationSettings(stores) : RedisStore.builder(redis.url());
        Optional.ofNullable(redis.keyPrefix()).ifPresent(store::keyPrefix);
        Optional.ofNullable(redis.waitForReplicas()).ifPresent(store::waitForReplicas);
        Optional.ofNullable(redis.allowEviction()).ifPresent(store::allowEviction);
        // The URL may have said these already.
        if (stores.properties().allowLoss()) {
            store.allowLoss(true);
        }
        if (stores.properties().assumeDurable()) {
            store.assumeDurable(true);
        }
        StoreTimeouts.forRedis(stores.properties().storeTimeout(), redis.url()).ifPresent(store::timeout);
        return store.build();
    }

    private static RedisStore.Builder withApplicationSettings(StoreFactory stores) {
        if (!ClassUtils.isPresent(FACTORY, RedisStoreFactory.class.getClassLoader())
                || !stores.has(LettuceConnectionFactory.class)) {
            throw new StoreSetupException(
                    "semel.store is redis, but the application has no LettuceConnectionFactory to take settings from.",
                    "Add spring-boot-starter-data-redis and set spring.data.redis.*, or set semel.redis.url.");
        }
        return new Settings(stores.use(LettuceConnectionFactory.class)).builder();
    }

    /** Reads the factory and not the properties, so that service connections and SSL bundles are also used. */
    private record Settings(LettuceConnectionFactory factory) {
        RedisStore.Builder builder() {
            RedisStore.Builder store = topology();
            factory.getClientConfiguration().getClientOptions().ifPresent(store::clientOptions);
            factory.getClientConfiguration().getClientResources().ifPresent(store::clientResources);
            return store;
        }

        private RedisStore.Builder topology() {
            RedisClusterConfiguration cluster = factory.getClusterConfiguration();
            if (cluster != null) {
                return RedisStore.clusterBuilder(cluster.getClusterNodes().stream()
                        .map(node -> uri(at(node), cluster))
                        .toList());
            }
            RedisSentinelConfiguration sentinel = factory.getSentinelConfiguration();
            if (sentinel != null) {
                RedisURI.Builder primary = RedisURI.builder()
                        .withSentinelMasterId(
                                Objects.requireNonNull(sentinel.getMaster()).getName())
                        .withDatabase(sentinel.getDatabase());
                for (RedisNode node : sentinel.getSentinels()) {
                    primary.withSentinel(uri(at(node), sentinel.getSentinelUsername(), sentinel.getSentinelPassword()));
                }
                return RedisStore.builder(uri(primary, sentinel));
            }
            RedisStandaloneConfiguration single = factory.getStandaloneConfiguration();
            // A factory for a socket or for static replicas has this too, but it says localhost and is not in use.
            Object inUse = new DirectFieldAccessor(factory).getPropertyValue("configuration");
            if (inUse != null && !single.equals(inUse)) {
                throw new StoreSetupException(
                        "semel.store is redis, but the application's Redis is not a host, a cluster or Sentinel.",
                        "Set semel.redis.url to the primary.");
            }
            RedisURI.Builder server = RedisURI.Builder.redis(single.getHostName(), single.getPort());
            return RedisStore.builder(uri(server.withDatabase(single.getDatabase()), single));
        }

        private static RedisURI.Builder at(RedisNode node) {
            return RedisURI.Builder.redis(node.getHost(), Objects.requireNonNull(node.getPort()));
        }

        private RedisURI uri(RedisURI.Builder uri, RedisConfiguration.WithAuthentication login) {
            return uri(uri, login.getUsername(), login.getPassword());
        }

        private RedisURI uri(RedisURI.Builder uri, @Nullable String user, RedisPassword password) {
            if (password.isPresent() && StringUtils.hasText(user)) {
                uri.withAuthentication(user, password.get());
            } else if (password.isPresent()) {
                uri.withPassword(password.get());
            }
            LettuceClientConfiguration client = factory.getClientConfiguration();
            return uri.withSsl(client.isUseSsl())
                    .withStartTls(client.isStartTls())
                    .withVerifyPeer(client.getVerifyMode())
                    .build();
        }
    }
}
