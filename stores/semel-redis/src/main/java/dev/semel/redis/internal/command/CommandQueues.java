package dev.semel.redis.internal.command;

import dev.semel.redis.internal.protocol.Failures;
import dev.semel.redis.internal.protocol.KeyLayout;
import dev.semel.redis.internal.protocol.Reply;
import dev.semel.redis.internal.routing.Router;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Puts each command in the queue of its kind and shard. */
public final class CommandQueues {
    private final KeyLayout layout;
    private final List<ShardQueue<RecordCommand<?>>> records = new ArrayList<>();
    private final List<ShardQueue<LeaseCommand>> leases = new ArrayList<>();

    public CommandQueues(KeyLayout layout, Router router, Duration timeout) {
        this.layout = layout;
        for (int shard = 0; shard < layout.shards(); shard++) {
            records.add(new ShardQueue<>(shard, layout, router, timeout, CommandQueues::batchOf));
            leases.add(new ShardQueue<>(shard, layout, router, timeout, LeaseCommand.LeaseBatch::new));
        }
    }

    private static Batch<RecordCommand<?>> batchOf(List<RecordCommand<?>> commands) {
        return commands.size() == 1 && commands.get(0).isUploaded()
                ? new UploadBatch(commands.get(0))
                : RecordBatch.of(commands);
    }

    public <T> CompletableFuture<T> submit(RecordCommand<T> command) {
        records.get(layout.shardOf(command.id.bytes())).submit(command);
        return command.result;
    }

    CompletableFuture<Reply> submit(LeaseCommand command) {
        leases.get(layout.shardOf(command.name)).submit(command);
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
