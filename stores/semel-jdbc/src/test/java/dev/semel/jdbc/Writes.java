package dev.semel.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.Write;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.awaitility.core.ConditionFactory;

/** Makes writes, and waits for a store's answers. */
public final class Writes {
    public static final Duration LONG = Duration.ofMinutes(10);

    private static final int TIMEOUT_SECONDS = 90;

    private Writes() {}

    public static RecordId id(String key) {
        return RecordId.of(("0123456789abcdef" + key).getBytes(UTF_8));
    }

    public static Write claim(String key) {
        return new Write(id(key), ThreadLocalRandom.current().nextLong(), false, LONG, bytes(40), bytes(0));
    }

    public static List<Write> claims(String stem, int count) {
        return IntStream.range(0, count).mapToObj(i -> claim(stem + i)).toList();
    }

    public static Write renewal(Write last) {
        return new Write(last.id(), last.stamp() + 1, false, LONG, last.header(), last.payload());
    }

    public static Write completion(Write last) {
        return completion(last, LONG, bytes(200));
    }

    public static Write completion(Write last, Duration retention, byte[] payload) {
        return new Write(last.id(), last.stamp() + 1, true, retention, last.header(), payload);
    }

    public static byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        ThreadLocalRandom.current().nextBytes(bytes);
        return bytes;
    }

    /** Claims a key that must be free. */
    public static Write claimed(Store store, String key) {
        Write claim = claim(key);
        assertThat(get(store.claim(claim))).isEmpty();
        return claim;
    }

    /** Claims and completes a key that must be free. */
    public static Write completed(Store store, String key, Duration retention, byte[] payload) {
        Write claim = claimed(store, key);
        Write completion = completion(claim, retention, payload);
        assertThat(get(store.replace(claim.stamp(), completion))).isTrue();
        return completion;
    }

    public static <T> T get(CompletionStage<T> stage) {
        try {
            return stage.toCompletableFuture().get(TIMEOUT_SECONDS, SECONDS);
        } catch (ExecutionException | InterruptedException | TimeoutException e) {
            throw new AssertionError("The call did not succeed", e);
        }
    }

    public static <T> List<T> getAll(List<? extends CompletionStage<T>> stages) {
        return stages.stream().map(Writes::get).toList();
    }

    public static StoreException failureOf(CompletionStage<?> stage) {
        try {
            throw new AssertionError(
                    "Expected a failure: " + stage.toCompletableFuture().get(TIMEOUT_SECONDS, SECONDS));
        } catch (ExecutionException | InterruptedException | TimeoutException e) {
            if (e.getCause() instanceof StoreException failure) {
                return failure;
            }
            throw new AssertionError("Expected a StoreException", e);
        }
    }

    public static ConditionFactory eventually() {
        return await().atMost(TIMEOUT_SECONDS, SECONDS)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20));
    }
}
