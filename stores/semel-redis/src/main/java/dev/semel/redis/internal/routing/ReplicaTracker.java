package dev.semel.redis.internal.routing;

import dev.semel.redis.internal.protocol.Failures;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The replicas of one primary that could be promoted: how many there are, and whether each keeps what it is sent.
 *
 * <p>The primary's own count is not enough. A promoted replica leaves its primary, which goes on taking writes that will
 * all be lost. So a replica counts until Sentinel or the cluster says that it is down. Without those, it counts until
 * another takes its place or its process is seen to have ended.
 */
final class ReplicaTracker {
    /** The count rises at once, but falls only after so many checks in a row, since news of a failover takes time. */
    private static final int CHECKS_BEFORE_FALLING = 3;

    private final Address primaryAddress;
    private final Function<Address, CompletableFuture<ServerSettings>> inspect;
    private final Map<Address, ServerSettings> settings = new ConcurrentHashMap<>();
    private final Map<Address, CompletableFuture<?>> inspections = new ConcurrentHashMap<>();
    private final Set<Address> ended = ConcurrentHashMap.newKeySet();

    // Guarded by this.
    private Set<Address> remembered = new HashSet<>();
    private @Nullable ServerSettings lastPrimary;
    private int count;
    private int lowerChecks;

    ReplicaTracker(Address primary, Function<Address, CompletableFuture<ServerSettings>> inspect) {
        this.primaryAddress = primary;
        this.inspect = inspect;
    }

    /**
     * Processes one check, starts to inspect each replica, and returns how many must acknowledge a write.
     *
     * @param listed those that Sentinel or the cluster names, or null if the store knows of neither
     * @param counted how many answered a {@code WAIT}, where the primary does not name them
     */
    synchronized int update(ServerSettings primary, @Nullable List<Address> listed, int counted) {
        Set<Address> responsive = primary.replicas(primaryAddress).stream()
                .filter(ServerSettings.Replica::responsive)
                .map(ServerSettings.Replica::address)
                .collect(Collectors.toCollection(HashSet::new));
        Collection<Address> known = listed == null ? remember(primary, responsive) : listed;
        // WAIT cannot tell replicas apart, so one that could never be promoted counts too while it acknowledges.
        int wanted = Math.max(Math.max(responsive.size(), known.size()), counted);
        lowerChecks = wanted < count ? lowerChecks + 1 : 0;
        if (wanted > count || lowerChecks >= CHECKS_BEFORE_FALLING) {
            count = wanted;
            lowerChecks = 0;
        }
        Set<Address> all = new HashSet<>(known);
        all.addAll(responsive);
        inspectOnly(all);
        return count;
    }

    /** Returns a stage that ends when the current inspections have ended, with or without success. */
    CompletableFuture<Void> inspected() {
        return CompletableFuture.allOf(inspections.values().toArray(CompletableFuture<?>[]::new));
    }

    /** Returns how a replica could lose a record. An unreachable replica is checked only if it is promoted. */
    Optional<String> lossRisk(ServerSettings primary, DurabilityOptions options) {
        return settings.entrySet().stream()
                .filter(replica -> replica.getValue().follows(primary)
                        && !replica.getValue().refusesPromotion())
                .flatMap(replica -> replica.getValue().lossRisk(options).stream()
                        .map(lossRisk -> "Redis at " + replica.getKey() + ", a replica that could be promoted, "
                                + lossRisk
                                + (replica.getValue().isInCluster()
                                        ? ""
                                        : " A replica that is never to be promoted needs only replica-priority 0.")))
                .findFirst();
    }

    /** Returns those that are responsive, and those that are missing and may have been promoted. */
    private Set<Address> remember(ServerSettings primary, Set<Address> responsive) {
        boolean replaced = lastPrimary != null && primary.wasPromotedFrom(lastPrimary);
        lastPrimary = primary;
        remembered.removeIf(address -> ended.contains(address) || refusesPromotion(address));
        Set<Address> promotable = new HashSet<>(responsive);
        promotable.removeIf(this::refusesPromotion);
        if (replaced || promotable.containsAll(remembered) || replaceTheMissing(promotable)) {
            remembered = promotable;
        }
        Set<Address> all = new HashSet<>(remembered);
        all.addAll(responsive);
        return all;
    }

    /** A newcomer counts once it has been asked for its priority, whether it answered or not. */
    private boolean replaceTheMissing(Set<Address> promotable) {
        return remembered.size()
                <= promotable.stream()
                        .filter(address -> remembered.contains(address)
                                || (inspections.containsKey(address)
                                        && inspections.get(address).isDone()))
                        .count();
    }

    private boolean refusesPromotion(Address replica) {
        ServerSettings seen = settings.get(replica);
        return seen != null && seen.refusesPromotion();
    }

    private void inspectOnly(Set<Address> replicas) {
        settings.keySet().retainAll(replicas);
        inspections.keySet().retainAll(replicas);
        ended.retainAll(replicas);
        for (Address address : replicas) {
            CompletableFuture<?> last = inspections.get(address);
            if (last == null || last.isDone()) {
                inspections.put(
                        address, inspect.apply(address).handle((seen, failure) -> note(address, seen, failure)));
            }
        }
    }

    private synchronized @Nullable Void note(Address address, ServerSettings seen, @Nullable Throwable failure) {
        if (failure == null) {
            settings.put(address, seen);
        }
        if (failure != null && Failures.isConnectionRefused(failure)) {
            settings.remove(address);
            ended.add(address);
        } else {
            ended.remove(address);
        }
        return null;
    }
}
