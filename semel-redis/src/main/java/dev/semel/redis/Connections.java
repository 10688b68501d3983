package dev.semel.redis;

import static dev.semel.store.StoreException.Kind.NOT_APPLIED;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.semel.store.StoreException;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.protocol.ProtocolVersion;
import io.lettuce.core.resource.ClientResources;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Keeps one connection to each server, and opens another when a call finds that it broke. */
final class Connections {
    /** Longer than a call waits, because a JVM's first connection loads hundreds of classes. */
    static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

    private static final Duration RECONNECT_PAUSE = Duration.ofMillis(100);
    private static final Duration IDLE_LIMIT = Duration.ofMinutes(5);

    private final Map<Address, Link> links = new ConcurrentHashMap<>();
    private final RedisClient client;
    private final Topology topology;
    private final int replicas;
    private final Duration replicaTimeout;
    private volatile boolean closed;

    Connections(
            Topology topology,
            ClientOptions options,
            @Nullable ClientResources resources,
            int replicas,
            Duration replicaTimeout) {
        this.topology = topology;
        this.replicas = replicas;
        this.replicaTimeout = replicaTimeout;
        client = resources == null ? RedisClient.create() : RedisClient.create(resources);
        // Lettuce's own reconnection would resend commands, and send buffered ones after their callers gave up.
        client.setOptions(options.mutate()
                .autoReconnect(false)
                .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
                .timeoutOptions(TimeoutOptions.builder().timeoutCommands(false).build())
                .protocolVersion(ProtocolVersion.RESP2)
                .build());
    }

    /** Fails as not applied if the server cannot be reached. */
    CompletableFuture<Connection> to(Address address) {
        if (closed) {
            return CompletableFuture.failedFuture(Failures.closed());
        }
        Link link = links.get(address);
        if (link == null || link.isSpent()) {
            Link fresh = new Link();
            link = links.compute(address, (same, old) -> old == null || old.isSpent() ? fresh : old);
            if (link == fresh) {
                open(address, fresh);
            }
        }
        link.usedAt = System.nanoTime();
        return link.connection;
    }

    /** Lets go of servers that have left the deployment. */
    void closeIdleExcept(Collection<Address> wanted) {
        links.forEach((address, link) -> {
            boolean idle = System.nanoTime() - link.usedAt > IDLE_LIMIT.toNanos();
            if (idle && !wanted.contains(address) && links.remove(address, link)) {
                link.connection.thenAccept(Connection::close);
            }
        });
    }

    /** Waits only briefly for the threads to end, because the caller may be one of them. */
    void close() {
        closed = true;
        client.shutdownAsync(0, 2, SECONDS)
                .copy()
                .exceptionally(failure -> null)
                .completeOnTimeout(null, 2, SECONDS)
                .join();
    }

    private void open(Address address, Link link) {
        RedisURI uri = topology.uriOf(address);
        uri.setTimeout(CONNECT_TIMEOUT);
        connect(uri, 3)
                .thenCompose(socket -> {
                    Connection connection = new Connection(socket, replicas, replicaTimeout);
                    link.connection.whenComplete((opened, failure) -> {
                        if (failure != null) {
                            connection.close();
                        }
                    });
                    return topology.isSentinel(address)
                            ? CompletableFuture.completedFuture(connection)
                            : connection.greet();
                })
                .orTimeout(CONNECT_TIMEOUT.toMillis(), MILLISECONDS)
                .whenComplete((connection, failure) -> {
                    if (failure == null) {
                        link.connection.complete(connection);
                        return;
                    }
                    link.failedAt = System.nanoTime();
                    // The cause stays behind: a server may quote the password that it did not understand.
                    link.connection.completeExceptionally(new StoreException(
                            NOT_APPLIED, "Cannot connect to Redis at " + address + ": " + Failures.describe(failure)));
                });
    }

    /** When a server refuses the handshake very quickly, Lettuce loses the reason. Another try brings it back. */
    private CompletableFuture<StatefulRedisConnection<byte[], byte[]>> connect(RedisURI uri, int tries) {
        return CompletableFuture.completedFuture(uri)
                .thenCompose(target -> client.connectAsync(ByteArrayCodec.INSTANCE, target))
                .exceptionallyCompose(
                        failure -> tries > 1 && Failures.describe(failure).contains("RedisHandshakeHandler")
                                ? connect(uri, tries - 1)
                                : CompletableFuture.failedFuture(failure));
    }

    private static final class Link {
        final CompletableFuture<Connection> connection = new CompletableFuture<>();
        volatile long usedAt = System.nanoTime();
        volatile long failedAt;

        boolean isSpent() {
            if (!connection.isDone()) {
                return false;
            }
            return connection.isCompletedExceptionally()
                    ? System.nanoTime() - failedAt > RECONNECT_PAUSE.toNanos()
                    : !connection.join().isOpen();
        }
    }
}
