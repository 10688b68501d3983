package dev.semel.redis.internal.command;

import dev.semel.redis.internal.protocol.Failures;
import dev.semel.redis.internal.protocol.KeyLayout;
import dev.semel.redis.internal.protocol.Reply;
import dev.semel.redis.internal.routing.Router;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Sends the record commands of one shard. A command leaves at once while few script calls are under way; otherwise it
 * waits for one to end, and shares the next with the other waiting commands. No timer delays a lone caller.
 *
 * <p>Each script call takes about half of the pending commands. Callers that were answered together return together,
 * so a large batch and a tiny one would keep their sizes, and the server and this process would be idle in turn.
 */
final class ShardQueue {
    /** With two, the server runs one batch while this side answers the other. */
    private static final int MAX_CALLS_UNDER_WAY = 2;

    /** Fewer commands are not worth a second call, which may cost the server a sync to disk. */
    private static final int MIN_SHARE = 8;

    private final int shard;
    private final KeyLayout layout;
    private final Router router;
    private final Duration timeout;

    // Guarded by this, which is held only to move commands in and out.
    private final Deque<RecordCommand<?>> waiting = new ArrayDeque<>();
    private int callsUnderWay;
    private int commandsUnderWay;

    ShardQueue(int shard, KeyLayout layout, Router router, Duration timeout) {
        this.shard = shard;
        this.layout = layout;
        this.router = router;
        this.timeout = timeout;
    }

    void submit(RecordCommand<?> command) {
        List<RecordCommand<?>> batch;
        synchronized (this) {
            waiting.add(command);
            batch = takeBatch();
        }
        send(batch);
    }

    /** Sends the batch and those that follow it. A loop keeps batches that end at once from overflowing the stack. */
    private void send(List<RecordCommand<?>> first) {
        for (List<RecordCommand<?>> taken = first; !taken.isEmpty(); taken = takeBatchAfter(taken.size())) {
            Batch batch = Batch.of(withoutOverdue(taken));
            if (batch.commands().isEmpty()) {
                continue;
            }
            CompletableFuture<?> answered = router.send(shard, batch.request(layout, shard))
                    .whenComplete((reply, failure) -> answerAll(batch.commands(), reply, failure));
            if (!answered.isDone()) {
                int size = taken.size();
                answered.whenComplete((reply, failure) -> send(takeBatchAfter(size)));
                return;
            }
        }
    }

    private synchronized List<RecordCommand<?>> takeBatchAfter(int commandsEnded) {
        callsUnderWay--;
        commandsUnderWay -= commandsEnded;
        return takeBatch();
    }

    /** Returns the next batch, which is empty if nothing should be sent yet. */
    private synchronized List<RecordCommand<?>> takeBatch() {
        if (callsUnderWay == MAX_CALLS_UNDER_WAY || waiting.isEmpty()) {
            return List.of();
        }
        int share = (waiting.size() + commandsUnderWay + MAX_CALLS_UNDER_WAY - 1) / MAX_CALLS_UNDER_WAY;
        int limit = Math.min(Math.max(share, MIN_SHARE), Batch.MAX_COMMANDS);
        List<RecordCommand<?>> batch = new ArrayList<>();
        long bytes = 0;
        while (!waiting.isEmpty() && batch.size() < limit) {
            bytes += waiting.element().body.length;
            if (bytes > Batch.MAX_BYTES && !batch.isEmpty()) {
                break;
            }
            batch.add(waiting.remove());
        }
        callsUnderWay++;
        commandsUnderWay += batch.size();
        return batch;
    }

    private List<RecordCommand<?>> withoutOverdue(List<RecordCommand<?>> commands) {
        List<RecordCommand<?>> timely = new ArrayList<>(commands.size());
        long now = System.nanoTime();
        for (RecordCommand<?> command : commands) {
            if (now - command.queuedAt < timeout.toNanos()) {
                timely.add(command);
            } else {
                command.result.completeExceptionally(Failures.notApplied("Redis at " + router.primaryOf(shard)
                        + " is not keeping up: the call waited " + timeout.toMillis() + " ms for its turn"));
            }
        }
        return timely;
    }

    private void answerAll(List<RecordCommand<?>> batch, Reply reply, @Nullable Throwable failure) {
        if (failure != null) {
            batch.forEach(command -> command.result.completeExceptionally(failure));
            return;
        }
        int count = reply.values().size() - 1;
        if (count < batch.size()) {
            putBack(batch.subList(count, batch.size()));
        }
        for (int i = 0; i < count; i++) {
            batch.get(i).answer(reply, i + 1);
        }
    }

    private synchronized void putBack(List<RecordCommand<?>> notRun) {
        for (int i = notRun.size() - 1; i >= 0; i--) {
            waiting.addFirst(notRun.get(i));
        }
    }
}
