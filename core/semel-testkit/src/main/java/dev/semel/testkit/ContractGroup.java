package dev.semel.testkit;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.awaitility.Awaitility.await;

import dev.semel.store.Store;
import dev.semel.store.StoreException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.RegisterExtension;

/** One group of tests, nested in {@link StoreContract}. It opens that contract's stores on demand and closes them. */
abstract class ContractGroup {
    private static final int PATIENCE_SECONDS = 60;

    private final List<Store> nodes = new ArrayList<>();
    private @Nullable StoreContract contract;

    @RegisterExtension
    final BeforeEachCallback findContract = context -> contract =
            context.getRequiredTestInstances().findInstance(StoreContract.class).orElse(null);

    /** The store, opened on first use in each test. */
    final Store store() {
        return node(0);
    }

    /** A second node on the same data. */
    final Store otherNode() {
        return node(1);
    }

    private synchronized Store node(int index) {
        if (contract == null) {
            throw new IllegalStateException("A group has stores only while it runs nested in a StoreContract");
        }
        try {
            while (nodes.size() <= index) {
                nodes.add(contract.openStore());
            }
        } catch (Exception e) {
            throw new AssertionError("The store could not be opened", e);
        }
        return nodes.get(index);
    }

    /** Runs after the group's own clean-up and before the contract's, which may close what the stores stand on. */
    @AfterEach
    final synchronized void closeStores() {
        nodes.forEach(Store::close);
    }

    /** Makes the calls at one moment, each on its own thread and on both nodes in turn. The results are in order. */
    final <T> List<T> race(int callers, BiFunction<Store, Integer, CompletionStage<T>> call) {
        CyclicBarrier start = new CyclicBarrier(callers);
        ExecutorService threads = Executors.newFixedThreadPool(callers);
        try {
            List<Future<T>> results = new ArrayList<>();
            for (int i = 0; i < callers; i++) {
                int caller = i;
                Store node = node(caller % 2);
                results.add(threads.submit(() -> {
                    start.await();
                    return get(call.apply(node, caller));
                }));
            }
            return results.stream().map(ContractGroup::resultOf).toList();
        } finally {
            threads.shutdownNow();
        }
    }

    /** The stage's value. */
    static <T> T get(CompletionStage<T> stage) {
        return resultOf(stage.toCompletableFuture());
    }

    /** What the stage failed with, which must be a {@link StoreException}. */
    static StoreException failureOf(CompletionStage<?> stage) {
        CompletableFuture<?> future = stage.toCompletableFuture();
        try {
            throw new AssertionError("Expected a failure, but got " + future.get(PATIENCE_SECONDS, SECONDS));
        } catch (ExecutionException | InterruptedException | TimeoutException e) {
            if (e.getCause() instanceof StoreException failure) {
                return failure;
            }
            throw new AssertionError("Expected a StoreException", e);
        }
    }

    /** Waits until the condition holds. */
    static void eventually(Callable<Boolean> condition) {
        await().atMost(PATIENCE_SECONDS, SECONDS)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .until(condition);
    }

    /** A name that no other test uses. */
    static String newName() {
        return UUID.randomUUID().toString();
    }

    /** Endings that a collation, a C string, a pattern or a Redis hash tag would merge or mangle. */
    static List<String> lookalikes() {
        return List.of(
                "Abc", "abc", "abc ", "\u00e1bc", "a\u0301bc", "abc\0", "abc\0d", "{abc}", "{}", "}{", "a*", "'%");
    }

    /** Names that start with this ASCII stem and look alike, two of them as long as a name may be. */
    static List<String> lookalikeNames(String stem) {
        String padding = "x".repeat(254 - stem.length());
        return Stream.concat(lookalikes().stream(), Stream.of(padding + "a", padding + "b"))
                .map(stem::concat)
                .toList();
    }

    private static <T> T resultOf(Future<T> future) {
        try {
            return future.get(PATIENCE_SECONDS, SECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw new AssertionError("The call did not succeed", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new AssertionError("Interrupted", e);
        }
    }
}
