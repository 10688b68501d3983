package dev.semel.redis.internal.command;

import dev.semel.redis.internal.protocol.Reply;
import java.util.concurrent.CompletableFuture;

/** A command that waits in a {@link ShardQueue} to share a script call, and the future of its answer. */
abstract class QueuedCommand<T> {
    final CompletableFuture<T> result = new CompletableFuture<>();
    final long queuedAt = System.nanoTime();

    /** Returns how many bytes it adds to a batch, beyond the few that every command has. */
    abstract int bodyBytes();

    /** Reads its answer from this value of its batch's reply. */
    abstract T decode(Reply reply, int index);

    final void answer(Reply reply, int index) {
        try {
            result.complete(decode(reply, index));
        } catch (RuntimeException e) {
            result.completeExceptionally(e);
        }
    }
}
