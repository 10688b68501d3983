package dev.semel.redis;

import dev.semel.store.StoreException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.protocol.CommandType;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** One primary, named by Sentinels. */
record SentinelTopology(RedisURI uri) implements Topology {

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
        String name = uri.getSentinelMasterId();
        return ask.apply(source, Request.of(CommandType.SENTINEL, "get-master-addr-by-name", name))
                .thenApply(reply -> {
                    if (reply.values().size() != 2) {
                        throw new StoreException(
                                StoreException.Kind.NOT_APPLIED,
                                "The Sentinel at " + source + " monitors no primary named " + name);
                    }
                    return new Placement(
                            List.of(source.named(reply.text(0), (int) reply.number(1))),
                            Stream.concat(Stream.of(source), seeds().stream())
                                    .distinct()
                                    .toList());
                });
    }
}
