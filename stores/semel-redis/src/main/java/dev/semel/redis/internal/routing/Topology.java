package dev.semel.redis.internal.routing;

import dev.semel.redis.internal.protocol.KeyLayout;
import io.lettuce.core.RedisURI;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** How a deployment names its primaries. */
public sealed interface Topology permits Topology.Single, SentinelTopology, ClusterTopology {

    /** Returns the topology of a single server, or of the primary that the URI's Sentinels name. */
    static Topology of(RedisURI uri) {
        return uri.getSentinels().isEmpty() ? new Single(uri) : new SentinelTopology(uri);
    }

    /** Returns the servers to ask first. */
    List<Address> seeds();

    /** A Sentinel keeps no data, and knows few commands. */
    default boolean isSentinel(Address address) {
        return false;
    }

    /** Returns a new URI with the credentials and TLS settings for this server. */
    RedisURI uriOf(Address address);

    /** Asks one server for the primary of each shard. */
    CompletableFuture<Placement> locate(Address source, KeyLayout layout, Sender sender);

    /**
     * Asks which replicas a write to this primary must reach, whether they are connected to it or not.
     *
     * @param source the server that last named the primaries
     * @return empty if the deployment keeps no list
     */
    default CompletableFuture<Optional<List<Address>>> replicasOf(Address primary, Address source, Sender sender) {
        return CompletableFuture.completedFuture(Optional.empty());
    }

    /**
     * An answer to {@link #locate}.
     *
     * @param primaries one for each shard
     * @param sources the servers to ask next time, in order; none if nothing can change
     */
    record Placement(List<Address> primaries, List<Address> sources) {}

    /** Returns the settings of {@code template} with another address. */
    static RedisURI.Builder at(Address address, RedisURI template) {
        RedisURI.Builder builder = address.port() == 0
                ? RedisURI.Builder.socket(address.host())
                : RedisURI.Builder.redis(address.host(), address.port()).withSsl(template);
        if (template.getClientName() != null) {
            builder.withClientName(template.getClientName());
        }
        return builder.withAuthentication(template).withDatabase(template.getDatabase());
    }

    /** One server, at an address that never changes. */
    record Single(RedisURI uri) implements Topology {
        @Override
        public List<Address> seeds() {
            return List.of(Address.of(uri));
        }

        @Override
        public RedisURI uriOf(Address address) {
            return at(address, uri).build();
        }

        @Override
        public CompletableFuture<Placement> locate(Address source, KeyLayout layout, Sender sender) {
            return CompletableFuture.completedFuture(new Placement(seeds(), List.of()));
        }
    }
}
