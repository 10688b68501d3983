package dev.semel.redis.internal.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.redis.internal.protocol.KeyLayout;
import dev.semel.redis.internal.protocol.Reply;
import dev.semel.redis.internal.protocol.Request;
import dev.semel.redis.internal.protocol.Script;
import dev.semel.redis.internal.routing.Router;
import dev.semel.store.LeaseStore;
import dev.semel.store.Page;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Leases, by {@code lease.lua}. */
public record RedisLeases(CallLimiter limiter, KeyLayout layout, Router router) implements LeaseStore {

    @Override
    public CompletionStage<Optional<Grant>> acquire(String name, long holder, Duration term) {
        return limiter.admit(() -> run("acquire", name, holder, 0, term, 0)
                .thenApply(reply ->
                        reply.wrote(1) ? Optional.of(new Grant(reply.number(2), reply.number(3))) : Optional.empty()));
    }

    @Override
    public CompletionStage<Boolean> renew(String name, long holder, long token, Duration term, long mark) {
        return limiter.admit(() -> run("renew", name, holder, token, term, mark).thenApply(reply -> reply.wrote(1)));
    }

    @Override
    public CompletionStage<Void> release(String name, long holder) {
        return limiter.admit(
                () -> run("release", name, holder, 0, Duration.ZERO, 0).thenAccept(reply -> reply.wrote(1)));
    }

    private CompletableFuture<Reply> run(String verb, String name, long holder, long token, Duration term, long mark) {
        String paddedMark = String.format(Locale.ROOT, "%019d", Math.max(0, mark));
        List<byte[]> arguments = Request.encode(verb, holder, token, term.toMillis(), paddedMark);
        return router.send(
                layout.shardOf(name),
                new Request.Scripted(Script.LEASE, List.of(layout.lease(name)), arguments, !verb.equals("read")));
    }

    @Override
    public CompletionStage<Page<Lease>> list(@Nullable String cursor, int limit) {
        return limiter.admit(() -> new KeyScan(layout, router, KeyLayout.Kind.LEASE)
                .page(cursor, limit, name -> read(new String(name, UTF_8))));
    }

    private CompletableFuture<Optional<Lease>> read(String name) {
        return run("read", name, 0, 0, Duration.ZERO, 0)
                .thenApply(reply -> reply.checked().has(2)
                        ? Optional.of(new Lease(name, reply.number(2), reply.number(3), reply.number(4) == 1))
                        : Optional.empty());
    }

    @Override
    public CompletionStage<Void> raise(String name, long token, long mark) {
        return limiter.admit(() -> {
            // The script counts tokens in a Lua number, which has only 53 bits.
            if (token <= 0 || token >= 1L << 52) {
                throw new IllegalArgumentException("a token is positive and below 2^52, not " + token);
            }
            return run("raise", name, 0, token, Duration.ZERO, mark).thenAccept(Reply::checked);
        });
    }
}
