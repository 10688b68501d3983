package dev.semel.redis;

import dev.semel.redis.internal.command.CallLimiter;
import dev.semel.redis.internal.command.CommandQueues;
import dev.semel.redis.internal.command.Listings;
import dev.semel.redis.internal.command.RecordCommand;
import dev.semel.redis.internal.command.RedisCounters;
import dev.semel.redis.internal.command.RedisHistory;
import dev.semel.redis.internal.command.RedisLeases;
import dev.semel.redis.internal.command.StartupCheck;
import dev.semel.redis.internal.protocol.Failures;
import dev.semel.redis.internal.protocol.KeyLayout;
import dev.semel.redis.internal.routing.ClusterTopology;
import dev.semel.redis.internal.routing.Connections;
import dev.semel.redis.internal.routing.DurabilityOptions;
import dev.semel.redis.internal.routing.LettuceClients;
import dev.semel.redis.internal.routing.Router;
import dev.semel.redis.internal.routing.Topology;
import dev.semel.store.CounterStore;
import dev.semel.store.Edit;
import dev.semel.store.HistoryStore;
import dev.semel.store.LeaseStore;
import dev.semel.store.Page;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisURI;
import io.lettuce.core.resource.ClientResources;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * A store in Redis 7 or later, or in Valkey: one server, a primary watched by Sentinel, or a cluster.
 *
 * <p>Each write is one round trip, which concurrent callers share. No command is ever resent or kept for a later
 * connection, and the store recovers by itself from restarts and failovers. Its stages complete on Lettuce's I/O
 * threads, so what depends on them must not block.
 *
 * <p>Unless it is {@linkplain Builder#allowLoss declared lossy}, the store writes only to a server that syncs each write
 * to its append-only file and evicts nothing, and each write waits for every replica that could be promoted. It checks
 * this at start-up, on each new connection and every second, and refuses calls while it does not hold.
 */
public final class RedisStore implements Store {
    private final CallLimiter limiter = new CallLimiter();
    private final Router router;
    private final CommandQueues queues;
    private final Listings listings;
    private final RedisHistory history;
    private final LeaseStore leases;
    private final CounterStore counters;

    private RedisStore(KeyLayout layout, Router router, Duration timeout) {
        this.router = router;
        queues = new CommandQueues(layout, router, timeout);
        listings = new Listings(layout, router, queues);
        history = new RedisHistory(limiter, layout, router);
        leases = new RedisLeases(limiter, layout, router);
        counters = new RedisCounters(limiter, layout, router);
    }

    /** Opens a store with the settings of the URL. Short for {@link #builder(String)} and {@link Builder#build()}. */
    public static RedisStore create(String url) {
        return builder(url).build();
    }

    /**
     * Returns a builder for a URL in one of these forms, where {@code rediss} in place of {@code redis} selects TLS:
     *
     * <pre>
     * redis://[[USER]:PASSWORD&#64;]HOST[:PORT][/DATABASE][?OPTIONS]
     * redis-cluster://[[USER]:PASSWORD&#64;]HOST[:PORT][,HOST[:PORT]...][?OPTIONS]
     * redis-sentinel://[[USER]:PASSWORD&#64;]HOST[:PORT][,HOST[:PORT]...][/DATABASE][?OPTIONS]#PRIMARY
     * </pre>
     *
     * <p>The options {@code prefix}, {@code replicas}, {@code timeout}, {@code allow-loss}, {@code assume-durable} and
     * {@code allow-eviction} preset the builder.
     * {@code ca-file} names the PEM certificates to trust, and {@code sentinel-password} is the Sentinels' own.
     *
     * @throws IllegalArgumentException if the URL is malformed; the message quotes none of it
     */
    public static Builder builder(String url) {
        RedisUrl parsed = RedisUrl.of(url);
        return parsed.preset(new Builder(parsed.topology()));
    }

    /** Returns a builder for a single server, or for the Sentinels that the URI lists. The URI's timeout is not used. */
    public static Builder builder(RedisURI uri) {
        return new Builder(Topology.of(uri));
    }

    /**
     * Returns a builder for the cluster of these nodes. Other nodes are reached with the first one's settings.
     *
     * @throws IllegalArgumentException if there are none, or one names a database other than 0
     */
    public static Builder clusterBuilder(List<RedisURI> nodes) {
        return new Builder(new ClusterTopology(List.copyOf(nodes)));
    }

    @Override
    public CompletionStage<Optional<StoredRecord>> claim(Write write) {
        return limiter.admit(write.payloadLength(), () -> queues.submit(RecordCommand.claim(write)));
    }

    @Override
    public CompletionStage<Boolean> replace(long stamp, Write write) {
        return limiter.admit(write.payloadLength(), () -> queues.submit(RecordCommand.replace(stamp, write)));
    }

    @Override
    public CompletionStage<Boolean> remove(RecordId id, long stamp) {
        return limiter.admit(() -> queues.submit(RecordCommand.remove(id, stamp)));
    }

    @Override
    public CompletionStage<Optional<StoredRecord>> read(RecordId id) {
        return limiter.admit(() -> queues.submit(RecordCommand.read(id)));
    }

    @Override
    public CompletionStage<Page<StoredRecord>> listUnfinished(long from, @Nullable String cursor, int limit) {
        return limiter.admit(() -> listings.unfinished(from, cursor, limit));
    }

    /** Scans every key of the database, and may return a record twice. */
    @Override
    public CompletionStage<Page<StoredRecord>> listCompleted(@Nullable String cursor, int limit) {
        return limiter.admit(() -> listings.completed(cursor, limit));
    }

    /** Deletes nothing, because Redis drops expired records itself. */
    @Override
    public CompletionStage<Integer> purge(int limit) {
        return limiter.admit(() -> CompletableFuture.completedFuture(0));
    }

    @Override
    public CompletionStage<Boolean> edit(Edit edit) {
        return history.edit(edit);
    }

    @Override
    public CompletionStage<Void> putIfAbsent(List<StoredRecord> records) {
        long bytes =
                records.stream().mapToLong(record -> record.payload().length).sum();
        return limiter.admit(bytes, () -> queues.putIfAbsent(records));
    }

    @Override
    public HistoryStore history() {
        return history;
    }

    @Override
    public LeaseStore leases() {
        return leases;
    }

    @Override
    public CounterStore counters() {
        return counters;
    }

    @Override
    public void close() {
        if (limiter.close()) {
            router.close();
        }
    }

    /** The settings of a {@link RedisStore}. A setter throws {@link IllegalArgumentException} for a value out of range. */
    public static final class Builder {
        private final Topology topology;
        private String keyPrefix = "semel:";
        private Duration timeout = Duration.ofSeconds(3);
        private int replicas;
        private boolean allowLoss;
        private boolean assumeDurable;
        private boolean allowEviction;
        private ClientOptions clientOptions = ClientOptions.create();
        private @Nullable ClientResources clientResources;

        private Builder(Topology topology) {
            this.topology = topology;
        }

        /** Sets the prefix of keys: 1 to 64 ASCII letters, digits and {@code _.:/-}. The default is {@code semel:}. */
        public Builder keyPrefix(String keyPrefix) {
            if (!keyPrefix.matches("[\\w.:/-]{1,64}")) {
                throw new IllegalArgumentException("A key prefix is 1 to 64 ASCII letters, digits and _.:/-");
            }
            this.keyPrefix = keyPrefix;
            return this;
        }

        /**
         * Sets how long a command may wait to be sent, and then for its answer: 1 ms to 1 minute. The default is
         * 3 seconds. It must be enough to send the largest result.
         */
        public Builder timeout(Duration timeout) {
            if (timeout.compareTo(Duration.ofMillis(1)) < 0 || timeout.compareTo(Duration.ofMinutes(1)) > 0) {
                throw new IllegalArgumentException("The Redis timeout is 1 ms to 1 minute, not " + timeout);
            }
            this.timeout = timeout;
            return this;
        }

        /**
         * Sets how many replicas must acknowledge each write, within a third of the timeout. A write with fewer fails
         * as {@link StoreException.Kind#UNKNOWN}. The default is 0. Whatever the number, a write also waits for every
         * replica that could be promoted, unless the store is {@linkplain #allowLoss declared lossy}.
         */
        public Builder waitForReplicas(int replicas) {
            if (replicas < 0) {
                throw new IllegalArgumentException("The number of replicas cannot be " + replicas);
            }
            this.replicas = replicas;
            return this;
        }

        /**
         * Declares that the server may lose records, whose retries then run again. The store checks no setting, and
         * waits only for {@link #waitForReplicas}. The default is false.
         */
        public Builder allowLoss(boolean allowLoss) {
            this.allowLoss = allowLoss;
            return this;
        }

        /**
         * Declares that the settings which the server hides are durable. Those that it shows are still checked, and
         * writes still wait for its replicas. The default is false.
         */
        public Builder assumeDurable(boolean assumeDurable) {
            this.assumeDurable = assumeDurable;
            return this;
        }

        /**
         * Sets whether to accept a server whose {@code maxmemory-policy} is not {@code noeviction}. When full, such a
         * server drops live records, and their retries run again. The default is false.
         */
        public Builder allowEviction(boolean allowEviction) {
            this.allowEviction = allowEviction;
            return this;
        }

        /**
         * Sets Lettuce's TLS and socket options, such as {@code client.getOptions()} of the application's own client. The
         * store overrides those for reconnection, command timeouts and the protocol version, on its own copy.
         */
        public Builder clientOptions(ClientOptions clientOptions) {
            this.clientOptions = Objects.requireNonNull(clientOptions, "clientOptions");
            return this;
        }

        /**
         * Sets Lettuce's threads and address resolution, such as {@code client.getResources()} of the application's own
         * client. Closing the store leaves them running. By default the store has its own.
         */
        public Builder clientResources(ClientResources clientResources) {
            this.clientResources = Objects.requireNonNull(clientResources, "clientResources");
            return this;
        }

        /**
         * Connects, checks every primary and replica, and claims and completes one record on each primary.
         *
         * @throws StoreException if a primary cannot be reached within 10 seconds, is older than Redis 7, refuses the
         *     write or holds data in another layout under this prefix, or if a server could lose records
         */
        public RedisStore build() {
            boolean cluster = topology instanceof ClusterTopology;
            KeyLayout layout = new KeyLayout(keyPrefix, cluster ? KeyLayout.CLUSTER_SHARDS : 1);
            LettuceClients clients = new LettuceClients(topology.seeds(), clientOptions, clientResources);
            Connections connections = new Connections(topology, clients, timeout.dividedBy(3));
            DurabilityOptions options = new DurabilityOptions(allowLoss, assumeDurable, allowEviction, replicas);
            Router router = new Router(topology, layout, connections, timeout, options);
            try {
                router.start().join();
                new StartupCheck(router, layout, cluster).run();
                router.keepChecking();
                return new RedisStore(layout, router, timeout);
            } catch (RuntimeException e) {
                router.close();
                throw Failures.classify(e);
            }
        }
    }
}
