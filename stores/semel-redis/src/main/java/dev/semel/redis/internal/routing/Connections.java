package dev.semel.redis.internal.routing;

import static dev.semel.store.StoreException.Kind.NOT_APPLIED;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.semel.internal.Causes;
import dev.semel.redis.internal.protocol.Failures;
import dev.semel.store.StoreException;
import io.lettuce.core.RedisConnectionException;
import io.lettuce.core.RedisURI;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps one connection to each server, and opens another when a call finds that it broke. */
public final class Connections {
    /** Longer than a call waits, because a JVM's first connection loads hundreds of classes. */
    public static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

    private static final Duration RECONNECT_PAUSE = Duration.ofMillis(100);
    private static final Duration IDLE_LIMIT = Duration.ofMinutes(5);

    private final Map<Address, Link> links = new ConcurrentHashMap<>();
    private final LettuceClients clients;
    private final Topology topology;
    private final Duration replicaTimeout;
    private volatile boolean closed;

    public Connections(Topology topology, LettuceClients clients, Duration replicaTimeout) {
        this.topology = topology;
        this.clients = clients;
        this.replicaTimeout = replicaTimeout;
    }

    /**
     * Fails as not applied if the server cannot be reached. The failure {@linkplain Failures#isConnectionRefused is a
     * refusal} only if the server used to answer, which shows that its process has ended.
     */
    CompletableFuture<Connection> to(Address address) {
        if (closed) {
            return CompletableFuture.failedFuture(Failures.closed());
        }
        Link link = links.get(address);
        if (link == null || link.needsReopening()) {
            Link fresh = new Link(link != null && link.hasAnswered);
            link = links.compute(address, (same, old) -> old == null || old.needsReopening() ? fresh : old);
            if (link == fresh) {
                open(address, fresh);
            }
        }
        link.usedAt = System.nanoTime();
        return link.connection;
    }

    /** Closes the idle connections to servers that have left the deployment. */
    void closeIdleExcept(Collection<Address> wanted) {
        links.forEach((address, link) -> {
            boolean idle = System.nanoTime() - link.usedAt > IDLE_LIMIT.toNanos();
            if (idle && !wanted.contains(address) && links.remove(address, link)) {
                link.connection.thenAccept(Connection::close);
            }
        });
    }

    void close() {
        closed = true;
        clients.close();
    }

    private void open(Address address, Link link) {
        RedisURI uri = topology.uriOf(address);
        uri.setTimeout(CONNECT_TIMEOUT);
        clients.connect(uri)
                .thenCompose(socket -> {
                    Connection connection = new Connection(socket, replicaTimeout);
                    link.connection.whenComplete((opened, failure) -> {
                        if (failure != null) {
                            connection.close();
                        }
                    });
                    return topology.isSentinel(address)
                            ? CompletableFuture.completedFuture(connection)
                            : connection.readClock();
                })
                .orTimeout(CONNECT_TIMEOUT.toMillis(), MILLISECONDS)
                .whenComplete((connection, failure) -> {
                    // Lettuce sometimes reports a refused login only as a connection that closed in its handshake.
                    if (failure == null
                            || Failures.isAnswer(failure)
                            || Causes.root(failure) instanceof RedisConnectionException) {
                        link.hasAnswered = true;
                    }
                    if (failure == null) {
                        link.connection.complete(connection);
                        return;
                    }
                    link.failedAt = System.nanoTime();
                    // At an address that never answered, a refusal may only mean that it is not valid from here.
                    boolean ended = link.hasAnswered && Failures.isConnectionRefused(failure);
                    // Any other cause is left out: a server may quote the password that it did not understand.
                    link.connection.completeExceptionally(new StoreException(
                            NOT_APPLIED,
                            "Cannot connect to Redis at " + address + ": " + Failures.describe(failure),
                            ended ? Causes.root(failure) : null));
                });
    }

    private static final class Link {
        final CompletableFuture<Connection> connection = new CompletableFuture<>();
        volatile long usedAt = System.nanoTime();
        volatile long failedAt;

        /** Whether a server has ever answered at this address, even if only with a refusal. */
        volatile boolean hasAnswered;

        Link(boolean hasAnswered) {
            this.hasAnswered = hasAnswered;
        }

        boolean needsReopening() {
            if (!connection.isDone()) {
                return false;
            }
            return connection.isCompletedExceptionally()
                    ? System.nanoTime() - failedAt > RECONNECT_PAUSE.toNanos()
                    : !connection.join().isOpen();
        }
    }
}
