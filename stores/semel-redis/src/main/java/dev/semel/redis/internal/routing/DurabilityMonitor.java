package dev.semel.redis.internal.routing;

import dev.semel.redis.RedisStore;
import dev.semel.redis.internal.protocol.Failures;
import dev.semel.redis.internal.protocol.Request;
import io.lettuce.core.protocol.CommandType;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides whether one primary may take writes, and how many replicas must acknowledge them. A result holds for one
 * connection, since the next may reach another server, and {@link #refresh} renews it.
 */
final class DurabilityMonitor {
    private static final Logger LOG = LoggerFactory.getLogger(RedisStore.class);

    /** No server has so many replicas, so this waits until its timeout and then returns how many answered. */
    private static final Request COUNT_REPLICAS = Request.of(CommandType.WAIT, 1000, 200);

    private record CheckResult(Connection connection, CompletableFuture<Quorum> quorum) {}

    private record Findings(ServerSettings settings, int promotable) {}

    private final Address address;
    private final DurabilityOptions options;
    private final Sender sender;
    private final Supplier<CompletableFuture<Optional<List<Address>>>> listReplicas;
    private final ReplicaTracker replicas;
    private final AtomicBoolean refreshing = new AtomicBoolean();

    private volatile @Nullable CheckResult lastResult;
    private volatile @Nullable CompletableFuture<Optional<List<Address>>> lastListed;
    private volatile int counted;
    private volatile @Nullable String lastLogged;

    DurabilityMonitor(
            Address address,
            DurabilityOptions options,
            Sender sender,
            Supplier<CompletableFuture<Optional<List<Address>>>> listReplicas) {
        this.address = address;
        this.options = options;
        this.sender = sender;
        this.listReplicas = listReplicas;
        replicas =
                new ReplicaTracker(address, replica -> ServerSettings.read(request -> sender.send(replica, request)));
    }

    /** Returns what a write on this connection must wait for. Fails as not applied if none may be sent. */
    CompletableFuture<Quorum> quorumOn(Connection connection) {
        CheckResult known = lastResult;
        return known != null && known.connection() == connection ? known.quorum() : firstCheck(connection);
    }

    /** Fails if the primary or a replica could lose a record. Replicas that are only missing do not stop a start. */
    CompletableFuture<Void> checkAtStartUp(Connection connection) {
        return check(true)
                .thenCompose(findings -> replicas.inspected().thenRun(() -> {
                    lossRisk(findings).ifPresent(lossRisk -> {
                        throw Failures.notApplied(lossRisk);
                    });
                    lastResult = new CheckResult(connection, quorumFor(findings));
                }));
    }

    /** Checks again. A check that gets no answer changes nothing: calls fail by themselves on such a server. */
    void refresh() {
        CheckResult old = lastResult;
        if (old == null
                || !old.quorum().isDone()
                || !old.connection().isOpen()
                || !refreshing.compareAndSet(false, true)) {
            return;
        }
        check(false)
                .thenAccept(findings -> replace(old, new CheckResult(old.connection(), quorumFor(findings))))
                .whenComplete((done, failure) -> refreshing.set(false));
    }

    private synchronized void replace(CheckResult old, @Nullable CheckResult fresh) {
        if (old.equals(lastResult)) {
            lastResult = fresh;
        }
    }

    private CompletableFuture<Quorum> firstCheck(Connection connection) {
        CheckResult fresh = new CheckResult(connection, new CompletableFuture<>());
        synchronized (this) {
            CheckResult known = lastResult;
            if (known != null && known.connection() == connection) {
                return known.quorum();
            }
            lastResult = fresh;
        }
        check(true)
                .exceptionally(failure -> {
                    replace(fresh, null);
                    throw Failures.notApplied(
                            "Could not check Redis at " + address + ": " + Failures.describe(failure));
                })
                .thenCompose(this::quorumFor)
                .thenApply(fresh.quorum()::complete)
                .exceptionally(fresh.quorum()::completeExceptionally);
        return fresh.quorum();
    }

    private CompletableFuture<Findings> check(boolean newConnection) {
        return ServerSettings.read(request -> sender.send(address, request))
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

    /** Counts the replicas without {@code INFO}. It blocks the connection, so it runs once for each connection. */
    private CompletableFuture<Void> countReplicas() {
        return Failures.unlessForbidden(sender.send(address, COUNT_REPLICAS).thenApply(reply -> reply.number(0)), 0L)
                .thenAccept(answered -> counted = Math.max(counted, answered.intValue()));
    }

    /** Lists the replicas. If that fails, it returns the last list. */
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

    private CompletableFuture<Quorum> quorumFor(Findings findings) {
        String refusal = lossRisk(findings).or(() -> missingReplicas(findings)).orElse(null);
        log(refusal);
        int promotable = findings.promotable();
        return refusal == null
                ? CompletableFuture.completedFuture(new Quorum(promotable, Math.max(promotable, options.replicas())))
                : CompletableFuture.failedFuture(Failures.notApplied(refusal));
    }

    private Optional<String> lossRisk(Findings findings) {
        return findings.settings()
                .lossRisk(options)
                .map(lossRisk -> "Redis at " + address + " " + lossRisk)
                .or(() -> replicas.lossRisk(findings.settings(), options));
    }

    /** Refuses a write that too few replicas could acknowledge. A server that became a replica refuses it itself. */
    private Optional<String> missingReplicas(Findings findings) {
        ServerSettings settings = findings.settings();
        int connected = settings.replicas(address).size();
        if (settings.info().isEmpty() || settings.isReplica() || connected >= findings.promotable()) {
            return Optional.empty();
        }
        return Optional.of("Redis at " + address + " has " + connected + " of the " + findings.promotable()
                + " replicas that could be promoted, so a failover could lose a write. Calls are refused until the"
                + " others have caught up or are known to be down. Without Sentinel or a cluster, restart Semel if one"
                + " has left permanently, and give the next one replica-priority 0 before it leaves.");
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
