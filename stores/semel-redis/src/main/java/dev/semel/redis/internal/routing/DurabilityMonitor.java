package dev.semel.redis.internal.routing;

import static dev.semel.store.StoreException.Kind.NOT_APPLIED;

import dev.semel.redis.RedisStore;
import dev.semel.redis.internal.protocol.Address;
import dev.semel.redis.internal.protocol.Failures;
import dev.semel.redis.internal.protocol.Reply;
import dev.semel.redis.internal.protocol.Request;
import dev.semel.store.StoreException;
import io.lettuce.core.protocol.CommandType;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides whether one primary may take writes, and how many replicas must acknowledge them. A verdict holds for one
 * connection, since the next may reach another server, and {@link #refresh} renews it.
 */
final class DurabilityMonitor {
    private static final Logger LOG = LoggerFactory.getLogger(RedisStore.class);

    /** No server has so many replicas, so this waits out its time and then tells how many answered. */
    private static final Request COUNT_REPLICAS = Request.of(CommandType.WAIT, 1000, 200);

    private record Verdict(Connection connection, CompletableFuture<Quorum> quorum) {}

    private record Findings(ServerSettings settings, int promotable) {}

    private final Address address;
    private final DurabilityOptions options;
    private final BiFunction<Address, Request, CompletableFuture<Reply>> ask;
    private final Supplier<CompletableFuture<Optional<List<Address>>>> listReplicas;
    private final ReplicaTracker replicas;
    private final AtomicBoolean refreshing = new AtomicBoolean();

    private volatile @Nullable Verdict verdict;
    private volatile @Nullable CompletableFuture<Optional<List<Address>>> lastListed;
    private volatile int counted;
    private volatile @Nullable String lastLogged;

    DurabilityMonitor(
            Address address,
            DurabilityOptions options,
            BiFunction<Address, Request, CompletableFuture<Reply>> ask,
            Supplier<CompletableFuture<Optional<List<Address>>>> listReplicas) {
        this.address = address;
        this.options = options;
        this.ask = ask;
        this.listReplicas = listReplicas;
        replicas = new ReplicaTracker(address, replica -> ServerSettings.read(request -> ask.apply(replica, request)));
    }

    /** What a write on this connection must wait for. Fails as not applied if none may be sent. */
    CompletableFuture<Quorum> quorumOn(Connection connection) {
        Verdict known = verdict;
        return known != null && known.connection() == connection ? known.quorum() : firstVerdict(connection);
    }

    /** Fails if the primary or a replica could lose a record. Replicas that are only missing do not stop a start. */
    CompletableFuture<Void> checkAtStartUp(Connection connection) {
        return check(true)
                .thenCompose(findings -> replicas.inspected().thenRun(() -> {
                    weakness(findings).ifPresent(weakness -> {
                        throw new StoreException(NOT_APPLIED, weakness);
                    });
                    verdict = new Verdict(connection, judge(findings));
                }));
    }

    /** Checks again. A check that gets no answer changes nothing: calls fail by themselves on such a server. */
    void refresh() {
        Verdict old = verdict;
        if (old == null
                || !old.quorum().isDone()
                || !old.connection().isOpen()
                || !refreshing.compareAndSet(false, true)) {
            return;
        }
        check(false)
                .thenAccept(findings -> replace(old, new Verdict(old.connection(), judge(findings))))
                .whenComplete((done, failure) -> refreshing.set(false));
    }

    private synchronized void replace(Verdict old, @Nullable Verdict fresh) {
        if (old.equals(verdict)) {
            verdict = fresh;
        }
    }

    private CompletableFuture<Quorum> firstVerdict(Connection connection) {
        Verdict fresh = new Verdict(connection, new CompletableFuture<>());
        synchronized (this) {
            Verdict known = verdict;
            if (known != null && known.connection() == connection) {
                return known.quorum();
            }
            verdict = fresh;
        }
        check(true)
                .exceptionally(failure -> {
                    replace(fresh, null);
                    throw new StoreException(
                            NOT_APPLIED, "Could not check Redis at " + address + ": " + Failures.describe(failure));
                })
                .thenCompose(this::judge)
                .whenComplete((quorum, failure) -> {
                    if (failure == null) {
                        fresh.quorum().complete(quorum);
                    } else {
                        fresh.quorum().completeExceptionally(failure);
                    }
                });
        return fresh.quorum();
    }

    private CompletableFuture<Findings> check(boolean newConnection) {
        return ServerSettings.read(request -> ask.apply(address, request))
                .thenCompose(settings -> newConnection && settings.info().isEmpty()
                        ? countReplicas().thenApply(done -> settings)
                        : CompletableFuture.completedFuture(settings))
                .thenCombine(listed(), (settings, listed) -> findings(settings, listed.orElse(null)));
    }

    private Findings findings(ServerSettings settings, @Nullable List<Address> listed) {
        if (listed != null && listed.size() >= counted) {
            // The list has caught up with the count, and unlike the count it falls when a replica goes down.
            counted = 0;
        }
        return new Findings(settings, replicas.update(settings, listed, counted));
    }

    /** Without {@code INFO}, this is all that can be learnt. It holds up the connection, so it is done once for each. */
    private CompletableFuture<Void> countReplicas() {
        return Failures.unlessBarred(ask.apply(address, COUNT_REPLICAS).thenApply(reply -> reply.number(0)), 0L)
                .thenAccept(answered -> counted = Math.max(counted, answered.intValue()));
    }

    /** While nobody can say who the replicas are, the last answer holds. */
    private CompletableFuture<Optional<List<Address>>> listed() {
        return listReplicas
                .get()
                .handle((listed, failure) -> {
                    if (failure == null) {
                        lastListed = CompletableFuture.completedFuture(listed);
                    }
                    return Objects.requireNonNullElseGet(
                            lastListed, () -> CompletableFuture.<Optional<List<Address>>>failedFuture(failure));
                })
                .thenCompose(answer -> answer);
    }

    private CompletableFuture<Quorum> judge(Findings findings) {
        String refusal = weakness(findings).or(() -> shortage(findings)).orElse(null);
        log(refusal);
        int promotable = findings.promotable();
        return refusal == null
                ? CompletableFuture.completedFuture(new Quorum(promotable, Math.max(promotable, options.replicas())))
                : CompletableFuture.failedFuture(new StoreException(NOT_APPLIED, refusal));
    }

    private Optional<String> weakness(Findings findings) {
        return findings.settings()
                .weakness(options)
                .map(weakness -> "Redis at " + address + " " + weakness)
                .or(() -> replicas.weakness(findings.settings(), options));
    }

    /** A write that cannot be acknowledged is better not sent. A server that has become a replica refuses it itself. */
    private Optional<String> shortage(Findings findings) {
        ServerSettings settings = findings.settings();
        int connected = settings.replicas(address).size();
        if (settings.info().isEmpty() || settings.isReplica() || connected >= findings.promotable()) {
            return Optional.empty();
        }
        return Optional.of("Redis at " + address + " has " + connected + " of the " + findings.promotable()
                + " replicas that could be promoted, so a failover could lose a write. Calls are refused until the"
                + " others have caught up or are known to be down. Without Sentinel or a cluster, restart Semel if one"
                + " has left for good, and give the next one replica-priority 0 before it leaves.");
    }

    private void log(@Nullable String refusal) {
        if (!Objects.equals(refusal, lastLogged)) {
            lastLogged = refusal;
            if (refusal == null) {
                LOG.info("Redis at {} takes calls again", address);
            } else {
                LOG.error("{}", refusal);
            }
        }
    }
}
