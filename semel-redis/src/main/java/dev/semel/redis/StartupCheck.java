package dev.semel.redis;

import static dev.semel.store.StoreException.Kind.NOT_APPLIED;

import dev.semel.store.StoreException;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.protocol.CommandType;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes sure that the servers can keep records. It reads INFO, which managed servers allow where CONFIG is barred. */
record StartupCheck(Router router, KeyLayout layout, boolean cluster, boolean allowEviction, int replicas) {
    private static final Logger LOG = LoggerFactory.getLogger(RedisStore.class);

    /** Blocks, and throws if a server is unreachable or unfit. */
    void run() {
        for (int shard : router.oneShardOfEachPrimary()) {
            inspect("Redis at " + router.primaryOf(shard), info(shard));
        }
        checkLayout();
    }

    private void inspect(String server, Map<String, String> info) {
        if (!cluster && "1".equals(info.get("cluster_enabled"))) {
            throw unfit(server + " is a node of a cluster. Use a redis-cluster:// URL.");
        }
        if ("slave".equals(info.get("role"))) {
            throw unfit(server + " is a replica. Name its primary, or its Sentinels.");
        }
        String policy = info.get("maxmemory_policy");
        if (policy == null) {
            LOG.warn(
                    "{} does not tell its eviction policy. Make sure that it is noeviction, and that it persists.",
                    server);
        } else if (!policy.equals("noeviction") && !allowEviction) {
            throw unfit(server + " has maxmemory-policy " + policy + ", so it may drop a record and let a retry run"
                    + " twice. Set the policy to noeviction, or accept the risk with allow-eviction=true in the URL"
                    + " or allowEviction(true) on the builder.");
        }
        if ("0".equals(info.get("aof_enabled"))) {
            LOG.warn(
                    "{} has no append-only file, so a restart forgets records and their retries run again."
                            + " Set appendonly yes.",
                    server);
        }
        String connected = info.get("connected_slaves");
        if (connected != null && Integer.parseInt(connected) < replicas) {
            LOG.warn(
                    "{} has {} of the {} replicas that must acknowledge each write, so writes will fail.",
                    server,
                    connected,
                    replicas);
        }
    }

    private Map<String, String> info(int shard) {
        Map<String, String> fields = new HashMap<>();
        try {
            ask(shard, CommandType.INFO)
                    .text(0)
                    .lines()
                    .map(line -> line.split(":", 2))
                    .filter(field -> field.length == 2)
                    .forEach(field -> fields.put(field[0], field[1]));
        } catch (CompletionException e) {
            // A server that answers with an error only keeps INFO to itself; any other failure stops the start.
            if (!(Failures.classify(e).getCause() instanceof RedisCommandExecutionException)) {
                throw e;
            }
        }
        return fields;
    }

    /** Data in another layout would look like no data at all, and every retry would run again. */
    private void checkLayout() {
        int shard = layout.markerShard();
        Reply marker = ask(shard, CommandType.GET, layout.marker());
        if (marker.values().get(0) == null) {
            ask(shard, CommandType.SETNX, layout.marker(), layout.markerValue());
            marker = ask(shard, CommandType.GET, layout.marker());
        }
        if (!marker.text(0).equals(layout.markerValue())) {
            throw unfit("The key " + layout.marker() + " is not \"" + layout.markerValue() + "\": a newer Semel wrote"
                    + " this data, or it was moved between a cluster and a single server. Upgrade Semel, or choose"
                    + " another key prefix.");
        }
    }

    private Reply ask(int shard, CommandType type, Object... arguments) {
        return router.send(shard, Request.of(type, arguments), Connections.CONNECT_TIMEOUT)
                .join();
    }

    private static StoreException unfit(String message) {
        return new StoreException(NOT_APPLIED, message);
    }
}
