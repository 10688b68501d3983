package dev.semel.redis.internal.routing;

import dev.semel.redis.internal.protocol.Failures;
import dev.semel.redis.internal.protocol.KeyLayout;
import dev.semel.redis.internal.protocol.Reply;
import dev.semel.redis.internal.protocol.Request;
import io.lettuce.core.RedisURI;
import io.lettuce.core.protocol.CommandType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** One primary, named by Sentinels. */
public record SentinelTopology(RedisURI uri) implements Topology {
    /** Sentinels ping every second, so all behind one partition stop answering within about that time. */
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

    /** Stays with a Sentinel while it answers: two may disagree during a failover, and writes need one target. */
    @Override
    public CompletableFuture<Placement> locate(Address source, KeyLayout layout, Sender sender) {
        return primaryAt(source, sender)
                .thenApply(primary -> new Placement(
                        List.of(primary),
                        Stream.concat(Stream.of(source), seeds().stream())
                                .distinct()
                                .toList()));
    }

    /** Asks for the primary's name last: if it is still the same, the lists were about this primary. */
    @Override
    public CompletableFuture<Optional<List<Address>>> replicasOf(Address primary, Address source, Sender sender) {
        String name = uri.getSentinelMasterId();
        return sender.send(source, Request.of(CommandType.SENTINEL, "replicas", name))
                .thenCombine(
                        sender.send(source, Request.of(CommandType.SENTINEL, "sentinels", name)),
                        (replicas, sentinels) -> replicas.arrays()
                                .map(Reply::pairs)
                                .filter(replica -> mustAcknowledge(replica, sentinels))
                                .map(replica ->
                                        source.named(replica.getOrDefault("ip", ""), (int) number(replica, "port")))
                                .toList())
                .thenCompose(replicas -> primaryAt(source, sender).thenApply(named -> {
                    if (!named.equals(primary)) {
                        throw Failures.notApplied("it is no longer the primary");
                    }
                    return Optional.of(replicas);
                }));
    }

    private CompletableFuture<Address> primaryAt(Address source, Sender sender) {
        String name = uri.getSentinelMasterId();
        return sender.send(source, Request.of(CommandType.SENTINEL, "get-master-addr-by-name", name))
                .thenApply(reply -> {
                    if (reply.values().size() != 2) {
                        throw Failures.notApplied("The Sentinel at " + source + " monitors no primary named " + name);
                    }
                    return source.named(reply.text(0), (int) reply.number(1));
                });
    }

    /**
     * A Sentinel that is cut off with the primary sees every replica as down, while the others promote one. So it is
     * believed only if it has heard from a majority since the replica last answered.
     */
    private static boolean mustAcknowledge(Map<String, String> replica, Reply otherSentinels) {
        String flags = replica.getOrDefault("flags", "");
        // A replica that Sentinel has only just heard of is "disconnected" too, and has no run ID yet.
        boolean everReached = !replica.getOrDefault("runid", "").isEmpty();
        boolean down = flags.contains("s_down") || (everReached && flags.contains("disconnected"));
        if (number(replica, "slave-priority") == 0) {
            // It is never promoted, but its acknowledgement must not be counted as another's.
            return !down && "ok".equals(replica.get("master-link-status"));
        }
        long silence = number(replica, "last-ok-ping-reply");
        long inTouch = 1
                + otherSentinels
                        .arrays()
                        .filter(other -> number(other.pairs(), "last-ok-ping-reply") + PING_SPREAD_MILLIS < silence)
                        .count();
        return !down || 2 * inTouch <= 1 + otherSentinels.values().size();
    }

    private static long number(Map<String, String> fields, String name) {
        return Long.parseLong(fields.getOrDefault(name, "-1"));
    }
}
