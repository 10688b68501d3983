package dev.semel.redis;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.Write;
import dev.semel.testing.PrivateServer;
import io.lettuce.core.resource.ClientResources;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ThreadLocalRandom;
import org.awaitility.core.ThrowingRunnable;

/** Stores, writes and waits for this module's tests. */
final class Fixtures {
    static final Duration LONG = Duration.ofMinutes(10);
    static final ClientResources RESOURCES = ClientResources.create();

    private Fixtures() {}

    /** A store that a busy machine does not make time out. */
    static RedisStore.Builder withLongTimeout(String url) {
        return RedisStore.builder(url).clientResources(RESOURCES).timeout(Duration.ofSeconds(30));
    }

    static String url(int port) {
        return "redis://127.0.0.1:" + port;
    }

    static String newPrefix() {
        return "test-" + UUID.randomUUID().toString().substring(24) + ":";
    }

    static Write newClaim() {
        return new Write(
                RecordId.of(bytes(32)), ThreadLocalRandom.current().nextLong(), false, LONG, bytes(40), bytes(0));
    }

    static Write completionOf(Write claim, int payloadBytes) {
        return new Write(claim.id(), claim.stamp() + 1, true, LONG, bytes(40), bytes(payloadBytes));
    }

    static Write rivalOf(Write claim) {
        return new Write(claim.id(), ~claim.stamp(), false, LONG, bytes(40), bytes(0));
    }

    static byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        ThreadLocalRandom.current().nextBytes(bytes);
        return bytes;
    }

    static <T> T get(CompletionStage<T> stage) {
        return stage.toCompletableFuture().copy().orTimeout(60, SECONDS).join();
    }

    static StoreException failureOf(CompletionStage<?> stage) {
        try {
            throw new AssertionError("Expected a failure, but got " + get(stage));
        } catch (CompletionException e) {
            return (StoreException) e.getCause();
        }
    }

    /** Waits until so many replicas have copied the primary and acknowledge its writes. */
    static void awaitReplicas(PrivateServer primary, int replicas) {
        try (Admin admin = new Admin(primary.port())) {
            eventually(() -> {
                admin.redis.publish("wake", "up");
                assertThat(admin.redis.waitForReplication(replicas, 1000)).isEqualTo(replicas);
            });
        }
    }

    /** Repeats the check until it neither fails nor throws. */
    static void eventually(ThrowingRunnable check) {
        await().atMost(60, SECONDS)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .ignoreExceptions()
                .untilAsserted(check);
    }
}
