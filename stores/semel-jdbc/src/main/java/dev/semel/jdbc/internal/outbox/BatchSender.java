package dev.semel.jdbc.internal.outbox;

import dev.semel.jdbc.Outbox;
import dev.semel.jdbc.OutboxMessage;
import dev.semel.jdbc.OutboxRelay;
import dev.semel.jdbc.Publisher;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves rows from the table to the broker, two batches at a time: while the broker has one, the one before is deleted
 * and the one after is read. Used by one thread.
 */
final class BatchSender {
    private static final Logger log = LoggerFactory.getLogger(OutboxRelay.class);
    private static final long RELEASE_EVERY = TimeUnit.SECONDS.toNanos(1);
    private static final long WARN_EVERY = TimeUnit.SECONDS.toNanos(30);
    private static final Duration PASSING_REST = Duration.ofSeconds(1);

    /**
     * What a turn came to.
     *
     * @param busy whether there is more to do at once
     * @param delivered whether the broker took a whole batch
     * @param trouble why the broker took less than it was given, unless a blocked message explains that
     */
    record Turn(boolean busy, boolean delivered, @Nullable String trouble) {}

    private final Outbox outbox;
    private final OutboxQueue queue;
    private final Publisher publisher;
    private final ClusterCheck cluster;
    private final Duration sendTimeout;
    private final Duration retryBlockedAfter;

    /** Kept through a failure of the database, so that one which refuses deletes does not cause a flood of copies. */
    private final List<Long> undeleted = new ArrayList<>();

    private InFlightBatch flying = InFlightBatch.NONE;
    private long releasedAt = System.nanoTime() - RELEASE_EVERY;
    private long warnedAt = System.nanoTime() - WARN_EVERY;
    private long repairsSeen;
    /** A lasting refusal may cost a reconnection, so few such rows are retried a second until the refusals stop. */
    private int ration = 1;

    BatchSender(
            Outbox outbox,
            Publisher publisher,
            ClusterCheck cluster,
            Duration sendTimeout,
            Duration retryBlockedAfter) {
        this.outbox = outbox;
        this.queue = outbox.queue();
        this.publisher = publisher;
        this.cluster = cluster;
        this.sendTimeout = sendTimeout;
        this.retryBlockedAfter = retryBlockedAfter;
    }

    /** Sends the next batch and settles the one before. After it throws, call {@link #abandon}. */
    Turn turn(BooleanSupplier worthWaiting) throws InterruptedException {
        deleteSent();
        OutboxQueue.Read read = read();
        InFlightBatch earlier = flying;
        flying = send(read.rows());
        InFlightBatch.Landing first = land(earlier, worthWaiting);
        if (first.isClean()) {
            deleteSent();
            return new Turn(read.progressed() || !earlier.isEmpty(), !earlier.isEmpty(), null);
        }
        InFlightBatch.Landing second = land(flying, worthWaiting);
        abandon();
        deleteSent();
        first.unsendable().forEach(this::block);
        second.unsendable().forEach(this::block);
        boolean explained =
                !first.unsendable().isEmpty() || !second.unsendable().isEmpty();
        return new Turn(true, false, explained ? null : first.trouble());
    }

    /** Settles what is in flight, and sends no more. */
    void finish(BooleanSupplier worthWaiting) throws InterruptedException {
        land(flying, worthWaiting);
        abandon();
        deleteSent();
    }

    /** Forgets what is in flight. Its rows are still in the table. */
    void abandon() {
        flying = InFlightBatch.NONE;
        publisher.reset();
    }

    private OutboxQueue.Read read() {
        return outbox.call("Could not read the outbox", connection -> {
            long repairs = outbox.bell().repairs();
            if (repairs != repairsSeen || System.nanoTime() - releasedAt >= RELEASE_EVERY) {
                queue.release(connection, ration);
                ration = Math.min(2 * ration, OutboxQueue.BATCH_ROWS);
                repairsSeen = repairs;
                releasedAt = System.nanoTime();
            }
            return queue.next(connection, flying.seqs());
        });
    }

    private InFlightBatch send(List<OutboxQueue.Row> rows) {
        if (!rows.isEmpty()) {
            cluster.check();
        }
        List<Long> seqs = new ArrayList<>();
        List<OutboxMessage> messages = new ArrayList<>();
        for (OutboxQueue.Row row : rows) {
            try {
                messages.add(OutboxFormat.decode(row.body()));
                seqs.add(row.seq());
            } catch (Publisher.Unsendable e) {
                // The next read tells which of the later rows must wait for it.
                block(InFlightBatch.Refusal.of(e), List.of(row.seq()));
                break;
            }
        }
        return InFlightBatch.start(publisher, seqs, messages);
    }

    private InFlightBatch.Landing land(InFlightBatch flight, BooleanSupplier worthWaiting) throws InterruptedException {
        InFlightBatch.Landing landing =
                flight.land(sendTimeout.toNanos(), () -> worthWaiting.getAsBoolean() && !publisher.isStuck());
        undeleted.addAll(landing.sent());
        return landing;
    }

    private void deleteSent() {
        if (!undeleted.isEmpty()) {
            outbox.call("Could not delete sent messages", connection -> {
                queue.delete(connection, undeleted);
                return true;
            });
            undeleted.clear();
        }
    }

    private void block(InFlightBatch.Refusal refusal, List<Long> seqs) {
        outbox.call("Could not block a message", connection -> {
            Duration rest = refusal.passing() ? PASSING_REST : retryBlockedAfter;
            queue.block(connection, seqs, refusal.reason(), rest, !refusal.passing());
            return true;
        });
        if (!refusal.passing()) {
            ration = 1;
            warn(refusal, seqs);
        } else if (System.nanoTime() - warnedAt >= WARN_EVERY) {
            warnedAt = System.nanoTime();
            warn(refusal, seqs);
        }
    }

    private void warn(InFlightBatch.Refusal refusal, List<Long> seqs) {
        log.warn(
                "{} in {} cannot be sent, and later ones with the same key wait. See Outbox.blocked. {}",
                seqs.size() == 1 ? "A message" : seqs.size() + " messages",
                outbox.tableName(),
                refusal.reason());
    }
}
