package dev.semel.redis.internal.routing;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.semel.redis.RedisStore;
import dev.semel.redis.internal.protocol.Failures;
import dev.semel.redis.internal.protocol.KeyLayout;
import dev.semel.redis.internal.protocol.Reply;
import dev.semel.redis.internal.protocol.Request;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends each request to the primary of its shard. It asks every second who the primaries are, because a former primary
 * accepts writes, which are all lost, until it learns of the failover. It also checks their durability every second.
 */
public final class Router {
    private static final Logger LOG = LoggerFactory.getLogger(RedisStore.class);
    private static final Executor IN_A_SECOND = CompletableFuture.delayedExecutor(1, SECONDS, Runnable::run);

    private final List<Address> primaries = new CopyOnWriteArrayList<>();
    private final Map<Address, DurabilityMonitor> monitors = new ConcurrentHashMap<>();
    private final Topology topology;
    private final KeyLayout layout;
    private final Connections connections;
    private final Duration timeout;
    private final DurabilityOptions options;
    private final CompletableFuture<Quorum> lossyQuorum;
    private volatile Address lastSource;
    private volatile boolean closed;

    public Router(
            Topology topology, KeyLayout layout, Connections connections, Duration timeout, DurabilityOptions options) {
        this.topology = topology;
        this.layout = layout;
        this.connections = connections;
        this.timeout = timeout;
        this.options = options;
        lossyQuorum = CompletableFuture.completedFuture(new Quorum(0, options.replicas()));
        lastSource = topology.seeds().get(0);
    }

    /** Finds the primaries, and follows their changes from then on. Call it before the first request. */
    public CompletableFuture<Void> start() {
        return locate(topology.seeds(), Connections.CONNECT_TIMEOUT).thenAccept(placement -> {
            primaries.addAll(placement.primaries());
            follow(placement.sources());
        });
    }

    /** Fails if the shard's primary, or a replica that could succeed it, may lose records that it must not. */
    public CompletableFuture<Void> checkDurability(int shard) {
        Address primary = primaries.get(shard);
        return options.allowLoss()
                ? CompletableFuture.completedFuture(null)
                : connections.to(primary).thenCompose(monitorOf(primary)::checkAtStartUp);
    }

    /** Checks each primary again every second, until the router is closed. */
    public void keepChecking() {
        if (closed || options.allowLoss()) {
            return;
        }
        IN_A_SECOND.execute(() -> {
            keepChecking();
            monitors.keySet().retainAll(primaries);
            monitors.values().forEach(DurabilityMonitor::refresh);
            connections.closeIdleExcept(primaries);
        });
    }

    public CompletableFuture<Reply> send(int shard, Request request) {
        return send(shard, request, timeout);
    }

    public CompletableFuture<Reply> send(int shard, Request request, Duration limit) {
        Exchange.Target primary = new Exchange.Target() {
            @Override
            public Address address() {
                return primaries.get(shard);
            }

            @Override
            public void movedTo(Address address) {
                primaries.set(shard, address);
            }

            @Override
            public CompletableFuture<Quorum> quorumOn(Address address, Connection connection) {
                return options.allowLoss() ? lossyQuorum : monitorOf(address).quorumOn(connection);
            }
        };
        return Exchange.start(connections, primary, request, limit);
    }

    public Address primaryOf(int shard) {
        return primaries.get(shard);
    }

    /** Returns the lowest shard of each primary, in order, so that a caller can reach every server. */
    public List<Integer> oneShardOfEachPrimary() {
        List<Address> now = List.copyOf(primaries);
        return now.stream().distinct().map(now::indexOf).toList();
    }

    public void close() {
        closed = true;
        connections.close();
    }

    private DurabilityMonitor monitorOf(Address primary) {
        DurabilityMonitor monitor = monitors.get(primary);
        return monitor != null ? monitor : monitors.computeIfAbsent(primary, this::newMonitor);
    }

    private DurabilityMonitor newMonitor(Address primary) {
        // A request that times out closes its connection, which a check must not do sooner than a call would.
        Sender sender = senderWithin(Collections.max(List.of(timeout, Connections.CONNECT_TIMEOUT)));
        return new DurabilityMonitor(primary, options, sender, () -> topology.replicasOf(primary, lastSource, sender));
    }

    private Sender senderWithin(Duration limit) {
        return (server, request) -> Exchange.start(connections, () -> server, request, limit);
    }

    private CompletableFuture<Topology.Placement> locate(List<Address> sources, Duration limit) {
        CompletableFuture<Topology.Placement> placement = topology.locate(sources.get(0), layout, senderWithin(limit))
                .thenApply(found -> {
                    lastSource = sources.get(0);
                    return found;
                });
        return sources.size() == 1
                ? placement
                : placement.exceptionallyCompose(failure -> locate(sources.subList(1, sources.size()), limit));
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
