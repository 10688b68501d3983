package dev.semel.redis;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** The lane of each shard. */
final class Lanes {
    private final KeyLayout layout;
    private final List<Lane> byShard;

    Lanes(KeyLayout layout, Router router, Duration timeout) {
        this.layout = layout;
        byShard = IntStream.range(0, layout.shards())
                .mapToObj(shard -> new Lane(shard, layout, router, timeout))
                .toList();
    }

    <T> CompletableFuture<T> submit(RecordCommand<T> command) {
        byShard.get(layout.shardOf(command.id().bytes())).submit(command);
        return command.result();
    }
}
