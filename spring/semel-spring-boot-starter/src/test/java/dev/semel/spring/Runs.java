package dev.semel.spring;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Counts how often work really ran, by a name that each test makes up. */
public final class Runs {
    private static final Map<String, AtomicInteger> COUNTS = new ConcurrentHashMap<>();
    private static final Map<String, CompletableFuture<Void>> GATES = new ConcurrentHashMap<>();

    private Runs() {}

    public static String newKey() {
        return UUID.randomUUID().toString();
    }

    /** Counts a run, and gives its number. */
    public static int count(String name) {
        return COUNTS.computeIfAbsent(name, first -> new AtomicInteger()).incrementAndGet();
    }

    public static int of(String name) {
        return COUNTS.getOrDefault(name, new AtomicInteger()).get();
    }

    public static void awaitFirst(String name) {
        await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(5)).until(() -> of(name) > 0);
    }

    /** What work waits for until its test completes it. */
    public static CompletableFuture<Void> gate(String name) {
        return GATES.computeIfAbsent(name, first -> new CompletableFuture<Void>().orTimeout(2, TimeUnit.MINUTES));
    }
}
