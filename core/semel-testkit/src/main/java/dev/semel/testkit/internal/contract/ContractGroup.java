package dev.semel.testkit.internal.contract;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import dev.semel.internal.Causes;
import dev.semel.store.Page;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;

/** One group of tests, nested in {@code StoreContract}. It opens that contract's stores on demand and closes them. */
public abstract class ContractGroup {
    private static final int TIMEOUT_SECONDS = 60;

    private final List<Store> nodes = new ArrayList<>();
    private Callable<Store> opener = () -> {
        throw new IllegalStateException("A group has stores only while it runs nested in a StoreContract");
    };

    public final void openStoresWith(Callable<Store> opener) {
        this.opener = opener;
    }

    /** Returns the store, which is opened on first use in each test. */
    final Store store() {
        return node(0);
    }

    /** Returns a second node on the same data. */
    final Store otherNode() {
        return node(1);
    }

    private synchronized Store node(int index) {

        while (nodes.size() <= index) {
            nodes.add(assertDoesNotThrow(opener::call, "The store could not be opened"));
        }
        return nodes.get(index);
    }

    /** Runs after the group's own clean-up and before the contract's, which may close what the stores use. */
    @AfterEach
    final synchronized void closeStores() {
        nodes.forEach(Store::close);
    }

    /** Makes the calls at one moment, each on its own thread and on both nodes in turn. The results are in order. */
    final <T> List<T> race(int callers, BiFunction<Store, Integer, CompletionStage<T>> call) {
        CyclicBarrier start = new CyclicBarrier(callers);
        ExecutorService threads = Executors.newFixedThreadPool(callers);
        try {
            List<Store> both = List.of(store(), otherNode());
            List<Future<T>> results = IntStream.range(0, callers)
                    .mapToObj(caller -> threads.submit(() -> {
                        start.await();
                        return get(call.apply(both.get(caller % 2), caller));
                    }))
                    .toList();
            return results.stream().map(ContractGroup::resultOf).toList();
        } finally {
            threads.shutdownNow();
        }
    }

    /** Waits for the stage's value. */
    static <T> T get(CompletionStage<T> stage) {
        return resultOf(stage.toCompletableFuture());
    }

    /** Returns what the stage failed with, which must be a {@link StoreException}. */
    static StoreException failureOf(CompletionStage<?> stage) {
        Throwable failure = get(
                stage.handle((value, thrown) -> thrown == null ? new AssertionError("It returned " + value) : thrown));
        return assertInstanceOf(StoreException.class, Causes.unwrap(failure));
    }

    /** Returns the items of all pages in order, and checks each page. */
    static <T> List<T> allPages(BiFunction<@Nullable String, Integer, CompletionStage<Page<T>>> listing, int limit) {
        List<T> items = new ArrayList<>();
        String cursor = null;
        do {
            Page<T> page = get(listing.apply(cursor, limit));
            assertThat(page.items()).hasSizeLessThanOrEqualTo(limit);
            items.addAll(page.items());
            cursor = page.next();
            if (cursor != null) {
                assertThat(cursor).matches("[!-~]+");
            }
        } while (cursor != null);
        return items;
    }

    /** Waits until the condition holds. */
    static void eventually(Callable<Boolean> condition) {
        await().atMost(TIMEOUT_SECONDS, SECONDS)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .until(condition);
    }

    /** Returns a name that no other test uses. */
    static String newName() {
        return UUID.randomUUID().toString();
    }

    /** Returns suffixes that a collation, a C string, a pattern or a Redis hash tag would confuse or change. */
    static List<String> lookalikes() {
        return List.of(
                "Abc", "abc", "abc ", "\u00e1bc", "a\u0301bc", "abc\0", "abc\0d", "{abc}", "{}", "}{", "a*", "'%");
    }

    /** Returns names that start with this ASCII stem and look alike, two of them as long as a name may be. */
    static List<String> lookalikeNames(String stem) {
        String padding = "x".repeat(254 - stem.length());
        return Stream.concat(lookalikes().stream(), Stream.of(padding + "a", padding + "b"))
                .map(stem::concat)
                .toList();
    }

    private static <T> T resultOf(Future<T> future) {
        return assertDoesNotThrow(() -> future.get(TIMEOUT_SECONDS, SECONDS), "The call did not succeed");
    }
}
