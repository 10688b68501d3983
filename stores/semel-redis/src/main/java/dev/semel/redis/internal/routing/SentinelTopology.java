package dev.semel.redis.internal.routing;

import dev.semel.redis.internal.protocol.Address;
import dev.semel.redis.internal.protocol.KeyLayout;
import dev.semel.redis.internal.protocol.Reply;
import dev.semel.redis.internal.protocol.Request;
import dev.semel.store.StoreException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.protocol.CommandType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** One primary, named by Sentinels. */
public record SentinelTopology(RedisURI uri) implements Topology {
    /** Sentinels ping every second, so in one partition all fall silent within about that time. */
    private static final long PING_SPREAD_MILLIS = 2000;

    @Override
    public List<Address> seeds() {
        return uri.getSentinels().stream().map(Address::of).toList();
    }

    @Override
    public boolean isSentinel(Address address) {
        return seeds().contains(address);
    }

    @Override
    public RedisURI uriOf(Address address) {
        int sentinel = seeds().indexOf(address);
        return Topology.at(address, sentinel < 0 ? uri : uri.getSentinels().get(sentinel))
                .build();
    }

    /** Stays with a Sentinel while it answers: two may disagree during a failover, and writes must not go to and fro. */
    @Override
    public CompletableFuture<Placement> locate(
            Address source, KeyLayout layout, BiFunction<Address, Request, CompletableFuture<Reply>> ask) {
        return primaryAt(source, ask)
                .thenApply(primary -> new Placement(
                        List.of(primary),
                        Stream.concat(Stream.of(source), seeds().stream())
                                .distinct()
                                .toList()));
    }

    /** Asks for the primary's name last: if it is still the same, the lists were about this primary. */
    @Override
    public CompletableFuture<Optional<List<Address>>> replicasOf(
            Address primary, Address source, BiFunction<Address, Request, CompletableFuture<Reply>> ask) {
        String name = uri.getSentinelMasterId();
        return ask.apply(source, Request.of(CommandType.SENTINEL, "replicas", name))
                .thenCombine(
                        ask.apply(source, Request.of(CommandType.SENTINEL, "sentinels", name)),
                        (replicas, sentinels) -> replicas.arrays()
                                .map(Reply::pairs)
                                .filter(replica -> mustAcknowledge(replica, sentinels))
                                .map(replica ->
                                        source.named(replica.getOrDefault("ip", ""), (int) number(replica, "port")))
                                .toList())
                .thenCompose(replicas -> primaryAt(source, ask).thenApply(named -> {
                    if (!named.equals(primary)) {
                        throw new StoreException(StoreException.Kind.NOT_APPLIED, "it is no longer the primary");
                    }
                    return Optional.of(replicas);
                }));
    }

    private CompletableFuture<Address> primaryAt(
            Address source, BiFunction<Address, Request, CompletableFuture<Reply>> ask) {
        String name = uri.getSentinelMasterId();
        return ask.apply(source, Request.of(CommandType.SENTINEL, "get-master-addr-by-name", name))
                .thenApply(reply -> {
                    if (reply.values().size() != 2) {
                        throw new StoreException(
                                StoreException.Kind.NOT_APPLIED,
                                "The Sentinel at " + source + " monitors no primary named " + name);
                    }
                    return source.named(reply.text(0), (int) reply.number(1));
                });
    }

    /**
     * A Sentinel that is cut off with the primary sees every replica as down, while the others promote one. So it is
     * believed only if it has heard from a majority since the replica fell silent.
     */
    private static boolean mustAcknowledge(Map<String, String> replica, Reply otherSentinels) {
        String flags = replica.getOrDefault("flags", "");
        // A replica that Sentinel has only just heard of is "disconnected" too, and has no run ID yet.
        boolean everReached = !replica.getOrDefault("runid", "").isEmpty();
        boolean down = flags.contains("s_down") || (everReached && flags.contains("disconnected"));
        if (number(replica, "slave-priority") == 0) {
            // It is never promoted, but its acknowledgement must not pass for another's.
            return !down && "ok".equals(replica.get("master-link-status"));
        }
        long silence = number(replica, "last-ok-ping-reply");
        long witnesses = 1
                + otherSentinels
                        .arrays()
                        .filter(other -> number(other.pairs(), "last-ok-ping-reply") + PING_SPREAD_MILLIS < silence)
                        .count();
        return !down || 2 * witnesses <= 1 + otherSentinels.values().size();
    }

    private static long number(Map<String, String> fields, String name) {
        return Long.parseLong(fields.getOrDefault(name, "-1"));
    }
}
