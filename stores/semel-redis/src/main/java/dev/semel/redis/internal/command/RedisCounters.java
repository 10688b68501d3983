package dev.semel.redis.internal.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.redis.internal.protocol.Failures;
import dev.semel.redis.internal.protocol.KeyLayout;
import dev.semel.redis.internal.protocol.Reply;
import dev.semel.redis.internal.protocol.Request;
import dev.semel.redis.internal.protocol.Script;
import dev.semel.redis.internal.routing.Router;
import dev.semel.store.CounterStore;
import dev.semel.store.Page;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Counters, by {@code counter.lua}. */
public record RedisCounters(CallLimiter limiter, KeyLayout layout, Router router) implements CounterStore {

    @Override
    public CompletionStage<Long> initialize(String name, long value) {
        return limiter.admit(() -> run("initialize", name, value));
    }

    @Override
    public CompletionStage<Long> add(String name, long amount) {
        return limiter.admit(() -> {
            if (amount <= 0) {
                throw Failures.notApplied("A counter only grows, so it cannot add " + amount);
            }
            return run("add", name, amount);
        });
    }

    private CompletableFuture<Long> run(String verb, String name, long number) {
        return send(verb, name, number).thenApply(reply -> {
            if (!reply.wrote(1)) {
                throw Failures.notApplied("Adding " + number + " would overflow the counter");
            }
            return reply.number(2);
        });
    }

    @Override
    public CompletionStage<Page<Counter>> list(@Nullable String cursor, int limit) {
        return limiter.admit(() -> new KeyScan(layout, router, KeyLayout.Kind.COUNTER)
                .page(cursor, limit, name -> read(new String(name, UTF_8))));
    }

    private CompletableFuture<Optional<Counter>> read(String name) {
        return send("read", name, 0)
                .thenApply(reply ->
                        reply.checked().has(2) ? Optional.of(new Counter(name, reply.number(2))) : Optional.empty());
    }

    private CompletableFuture<Reply> send(String verb, String name, long number) {
        List<byte[]> keys = List.of(layout.counter(name));
        return router.send(
                layout.shardOf(name),
                new Request.Scripted(Script.COUNTER, keys, Request.encode(verb, number), !verb.equals("read")));
    }
}
