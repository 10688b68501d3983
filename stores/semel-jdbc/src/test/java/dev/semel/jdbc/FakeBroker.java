package dev.semel.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

/** A publisher whose answers the test decides. It keeps the rule that nothing overtakes a failed message. */
public final class FakeBroker implements Publisher {
    private volatile String cluster;

    final List<String> received = Collections.synchronizedList(new ArrayList<>());
    final List<Integer> batches = new CopyOnWriteArrayList<>();
    public volatile Function<String, Exception> failureOf = value -> null;

    private final Set<String> failedKeys = new HashSet<>();

    @Override
    public List<CompletableFuture<Void>> send(List<OutboxMessage> messages) {
        batches.add(messages.size());
        return messages.stream().map(this::send).toList();
    }

    private CompletableFuture<Void> send(OutboxMessage message) {
        String key = new String(message.key(), UTF_8);
        String value = new String(message.value(), UTF_8).strip();
        Exception failure = failedKeys.contains(key) ? new IOException("behind a failure") : failureOf.apply(value);
        if (failure != null) {
            failedKeys.add(key);
            return CompletableFuture.failedFuture(failure);
        }
        received.add(value);
        return CompletableFuture.completedFuture(null);
    }

    public List<String> received() {
        return List.copyOf(received);
    }

    @Override
    public void reset() {
        failedKeys.clear();
    }

    @Override
    public void close() {}

    FakeBroker inCluster(String id) {
        cluster = id;
        return this;
    }

    @Override
    public Optional<String> clusterId() {
        return Optional.ofNullable(cluster);
    }
}
