package dev.semel.redis.internal.routing;

import dev.semel.redis.internal.protocol.Failures;
import dev.semel.redis.internal.protocol.KeyLayout;
import dev.semel.redis.internal.protocol.Reply;
import dev.semel.redis.internal.protocol.Request;
import io.lettuce.core.RedisURI;
import io.lettuce.core.protocol.CommandType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * A Redis Cluster. Lettuce's cluster client is not used, because it cannot go without resending, nor keep a script and
 * its {@code WAIT} on one connection.
 */
public record ClusterTopology(List<RedisURI> uris) implements Topology {
    private static final Request SLOTS = Request.of(CommandType.CLUSTER, "SLOTS");

    /** A range of slots is its first and last, its primary, and then its replicas. */
    private static final int PRIMARY = 2;

    public ClusterTopology {
        if (uris.isEmpty()) {
            throw new IllegalArgumentException("Name at least one node of the Redis Cluster");
        }
        if (uris.stream().anyMatch(uri -> uri.getDatabase() != 0)) {
            throw new IllegalArgumentException("A Redis Cluster has only database 0. Use a key prefix instead.");
        }
    }

    @Override
    public List<Address> seeds() {
        return uris.stream().map(Address::of).toList();
    }

    @Override
    public RedisURI uriOf(Address address) {
        return Topology.at(address, uris.get(Math.max(0, seeds().indexOf(address))))
                .build();
    }

    /** Picks the next source at random, because an isolated node misses failovers. A stale answer costs a redirect. */
    @Override
    public CompletableFuture<Placement> locate(Address source, KeyLayout layout, Sender sender) {
        return sender.send(source, SLOTS).thenApply(slots -> {
            List<Address> primaries = IntStream.range(0, layout.shards())
                    .mapToObj(shard -> primaryOf(layout.slotOf(shard), slots, source))
                    .toList();
            Set<Address> known = new LinkedHashSet<>(primaries);
            known.addAll(seeds());
            List<Address> sources = new ArrayList<>(known);
            Collections.shuffle(sources);
            return new Placement(primaries, sources);
        });
    }

    /** The list leaves out a replica only once most primaries agree that it has failed, which a minority cannot do. */
    @Override
    public CompletableFuture<Optional<List<Address>>> replicasOf(Address primary, Address source, Sender sender) {
        return sender.send(primary, SLOTS)
                .thenApply(slots -> Optional.of(slots.arrays()
                        .filter(range -> node(range, PRIMARY, primary).equals(primary))
                        .limit(1)
                        .flatMap(range -> IntStream.range(
                                        PRIMARY + 1, range.values().size())
                                .mapToObj(i -> node(range, i, primary)))
                        .toList()));
    }

    private static Address node(Reply range, int index, Address source) {
        Reply node = range.nested(index);
        return source.named(node.has(0) ? node.text(0) : "", (int) node.number(1));
    }

    private static Address primaryOf(int slot, Reply slots, Address source) {
        return slots.arrays()
                .filter(range -> range.number(0) <= slot && slot <= range.number(1))
                .findFirst()
                .map(range -> node(range, PRIMARY, source))
                .orElseThrow(() -> Failures.notApplied(
                        "The Redis Cluster at " + source + " has no node for slot " + slot + ". Assign every slot."));
    }
}
