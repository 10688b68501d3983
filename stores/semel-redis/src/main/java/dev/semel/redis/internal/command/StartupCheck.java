package dev.semel.redis.internal.command;

import static dev.semel.redis.internal.protocol.Failures.notApplied;

import dev.semel.redis.internal.protocol.Failures;
import dev.semel.redis.internal.protocol.KeyLayout;
import dev.semel.redis.internal.protocol.Reply;
import dev.semel.redis.internal.protocol.Request;
import dev.semel.redis.internal.routing.Connections;
import dev.semel.redis.internal.routing.Router;
import dev.semel.redis.internal.routing.ServerSettings;
import dev.semel.store.RecordId;
import dev.semel.store.Write;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ThreadLocalRandom;

/** Makes sure that every primary is of a kind that Semel supports, keeps records, and lets this user write them. */
public record StartupCheck(Router router, KeyLayout layout, boolean cluster) {
    private static final String NEEDS = " Semel needs Redis 7 or later, or Valkey, and a user with ~%s* +@read +@write"
            + " +@scripting +@connection +time.";

    /** Blocks, and throws if a server is unreachable or unusable. */
    public void run() {
        List<Integer> shards = router.oneShardOfEachPrimary();
        for (int shard : shards) {
            checkKind(shard);
            router.checkDurability(shard).join();
        }
        for (int shard : shards) {
            // The first trial sends the script and the second its digest, which needs another right.
            claimAndComplete(shard);
            claimAndComplete(shard);
        }
        checkLayout();
    }

    private void checkKind(int shard) {
        ServerSettings settings =
                ServerSettings.read(request -> send(shard, request)).join();
        String version = settings.info().getOrDefault("redis_version", "");
        if (version.matches("[0-6]\\.[\\d.]+")) {
            throw notApplied(server(shard) + " is version " + version + ". Semel needs Redis 7 or later, or Valkey.");
        }
        if (!cluster && settings.isInCluster()) {
            throw notApplied(server(shard) + " is a node of a cluster. Use a redis-cluster:// URL.");
        }
        if (settings.isReplica()) {
            throw notApplied(server(shard) + " is a replica. Name its primary, or its Sentinels.");
        }
    }

    /** One script call does both, and the record expires at once, so that nothing is left whatever happens. */
    private void claimAndComplete(int shard) {
        byte[] id = new byte[RecordId.DIGEST_BYTES + 1];
        ThreadLocalRandom.current().nextBytes(id);
        byte[] none = {};
        List<RecordCommand<?>> trial = List.of(
                RecordCommand.claim(new Write(RecordId.of(id), 1, false, Duration.ZERO, none, none)),
                RecordCommand.replace(1, new Write(RecordId.of(id), 2, true, Duration.ZERO, none, none)));
        String failed = server(shard) + " could not claim and complete a record.";
        Reply reply;
        try {
            Request request = RecordBatch.of(trial).request(layout, shard).unconfirmed();
            reply = send(shard, request).join();
        } catch (CompletionException e) {
            throw Failures.isForbidden(e)
                    ? notApplied(failed + NEEDS.formatted(layout.prefix()) + " It answered: " + Failures.describe(e))
                    : e;
        }
        // A full server still serves replays, and lets an operator look.
        if (!reply.isFull(1) && !(reply.isWritten(1) && reply.isWritten(2))) {
            throw notApplied(failed + NEEDS.formatted(layout.prefix()));
        }
    }

    /** Data in another layout would look like no data at all, and every retry would run again. */
    private void checkLayout() {
        int shard = layout.markerShard();
        Request read = Request.of(CommandType.GET, layout.marker());
        Reply marker = send(shard, read).join();
        if (!marker.has(0)) {
            send(shard, Request.of(CommandType.SETNX, layout.marker(), layout.markerValue()))
                    .join();
            marker = send(shard, read).join();
        }
        if (!marker.text(0).equals(layout.markerValue())) {
            throw notApplied(
                    "The key " + layout.marker() + " is not \"" + layout.markerValue() + "\": a newer Semel wrote"
                            + " this data, or it was moved between a cluster and a single server. Upgrade Semel, or choose"
                            + " another key prefix.");
        }
    }

    private CompletableFuture<Reply> send(int shard, Request request) {
        return router.send(shard, request, Connections.CONNECT_TIMEOUT);
    }

    private String server(int shard) {
        return "Redis at " + router.primaryOf(shard);
    }
}
