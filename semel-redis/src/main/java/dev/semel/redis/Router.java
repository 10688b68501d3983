package dev.semel.redis;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends each request to the primary of its shard. It asks every second who the primaries are, because a deposed one
 * goes on taking writes, all of which will be lost, until it hears the news.
 */
final class Router {
    private static final Logger LOG = LoggerFactory.getLogger(RedisStore.class);
    private static final Executor IN_A_SECOND = CompletableFuture.delayedExecutor(1, SECONDS, Runnable::run);

    private final List<Address> primaries = new CopyOnWriteArrayList<>();
    private final Topology topology;
    private final KeyLayout layout;
    private final Connections connections;
    private final Duration timeout;
    private volatile boolean closed;

    Router(Topology topology, KeyLayout layout, Connections connections, Duration timeout) {
        this.topology = topology;
        this.layout = layout;
        this.connections = connections;
        this.timeout = timeout;
    }

    /** Finds the primaries, which must precede every request, and follows them from then on. */
    CompletableFuture<Void> start() {
        return locate(topology.seeds(), Connections.CONNECT_TIMEOUT).thenAccept(placement -> {
            primaries.addAll(placement.primaries());
            follow(placement.sources());
        });
    }

    CompletableFuture<Reply> send(int shard, Request request) {
        return send(shard, request, timeout);
    }

    CompletableFuture<Reply> send(int shard, Request request, Duration patience) {
        Exchange.Target primary = new Exchange.Target() {
            @Override
            public Address address() {
                return primaries.get(shard);
            }

            @Override
            public void movedTo(Address address) {
                primaries.set(shard, address);
            }
        };
        return Exchange.start(connections, primary, request, patience);
    }

    Address primaryOf(int shard) {
        return primaries.get(shard);
    }

    /** The lowest shard of each primary, in order: one way to reach every server. */
    List<Integer> oneShardOfEachPrimary() {
        List<Address> now = List.copyOf(primaries);
        return now.stream().distinct().map(now::indexOf).toList();
    }

    void close() {
        closed = true;
        connections.close();
    }

    private CompletableFuture<Topology.Placement> locate(List<Address> sources, Duration patience) {
        CompletableFuture<Topology.Placement> placement = topology.locate(
                sources.get(0),
                layout,
                (source, request) -> Exchange.start(connections, () -> source, request, patience));
        return sources.size() == 1
                ? placement
                : placement.exceptionallyCompose(failure -> locate(sources.subList(1, sources.size()), patience));
    }

    private void follow(List<Address> sources) {
        if (sources.isEmpty() || closed) {
            return;
        }
        IN_A_SECOND.execute(() -> locate(sources, timeout).whenComplete((placement, failure) -> {
            if (failure != null) {
                LOG.debug("Could not learn the Redis primaries: {}", Failures.describe(failure));
                follow(sources);
                return;
            }
            for (int shard = 0; shard < primaries.size(); shard++) {
                primaries.set(shard, placement.primaries().get(shard));
            }
            connections.closeIdleExcept(primaries);
            follow(placement.sources());
        }));
    }
}
