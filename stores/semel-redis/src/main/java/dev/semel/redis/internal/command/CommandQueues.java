package dev.semel.redis.internal.command;

import dev.semel.redis.internal.protocol.Failures;
import dev.semel.redis.internal.protocol.KeyLayout;
import dev.semel.redis.internal.routing.Router;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Puts each record command in the queue of its shard. */
public final class CommandQueues {
    private final KeyLayout layout;
    private final List<ShardQueue> byShard;

    public CommandQueues(KeyLayout layout, Router router, Duration timeout) {
        this.layout = layout;
        byShard = IntStream.range(0, layout.shards())
                .mapToObj(shard -> new ShardQueue(shard, layout, router, timeout))
                .toList();
    }

    public <T> CompletableFuture<T> submit(RecordCommand<T> command) {
        byShard.get(layout.shardOf(command.id.bytes())).submit(command);
        return command.result;
    }

    /** Makes every command before it sends one, so that a bad record fails the call with nothing applied. */
    public CompletableFuture<Void> putIfAbsent(List<StoredRecord> copies) {
        return Pages.all(copies.stream().map(RecordCommand::put).toList().stream()
                        .map(this::submit))
                .exceptionally(failure -> {
                    // Another batch may have been stored, whatever became of the one that failed.
                    throw new StoreException(
                            StoreException.Kind.UNKNOWN,
                            "Not every record was copied: " + Failures.describe(failure),
                            failure);
                })
                .thenAccept(done -> {});
    }
}
