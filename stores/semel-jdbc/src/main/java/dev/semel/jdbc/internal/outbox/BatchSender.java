package dev.semel.jdbc.internal.outbox;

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
 * Moves rows from the table to the broker. While the broker has one batch, the previous one is deleted and the next one
 * is read. So at most two batches have been sent and are still in the table. Used by one thread.
 */
final class BatchSender {
    static final long WARNING_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(30);

    private static final Logger log = LoggerFactory.getLogger(OutboxRelay.class);
    private static final long RELEASE_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final Duration TEMPORARY_REFUSAL_PAUSE = Duration.ofSeconds(1);

    /**
     * The result of {@link #sendNext}.
     *
     * @param delivered whether the broker accepted a whole batch
     * @param failure why the broker accepted less than it was given, unless a blocked message explains that
     */
    record Progress(
            boolean hasMoreWork,
            boolean delivered,
            @Nullable String failure) {}

    private final OutboxTable table;
    private final Publisher publisher;
    private final OutboxFormat.Factory<OutboxMessage> messageFactory;
    private final ClusterCheck clusterCheck;
    private final RelayLoop.Settings settings;
    private final BatchReader reader;
    private final BatchDeleter deleter;

    private InFlightBatch inFlight = InFlightBatch.EMPTY;
    private long releasedAt = System.nanoTime() - RELEASE_INTERVAL_NANOS;
    private long warnedAt = System.nanoTime() - WARNING_INTERVAL_NANOS;
    private long blockedRowChangesSeen;
    /** How many permanently refused rows to retry a second. A refusal resets it, because it may cost a reconnect. */
    private int retryLimit = 1;

    BatchSender(
            OutboxTable table,
            Publisher publisher,
            OutboxFormat.Factory<OutboxMessage> messageFactory,
            ClusterCheck clusterCheck,
            RelayLoop.Settings settings) {
        this.table = table;
        this.publisher = publisher;
        this.messageFactory = messageFactory;
        this.clusterCheck = clusterCheck;
        this.settings = settings;
        reader = new BatchReader(table.queue);
        deleter = new BatchDeleter(table);
    }

    /** Records the outcome of the batch in flight, and sends the next one. If it throws, call {@link #abandon}. */
    Progress sendNext(BooleanSupplier keepWaiting) throws InterruptedException {
        deleter.catchUp();
        BatchReader.Read read = read();
        boolean hadBatch = !inFlight.isEmpty();
        InFlightBatch.Outcome outcome = awaitInFlight(keepWaiting);
        if (!outcome.allSent()) {
            abandon();
            deleter.deleteNow(outcome.sent());
            outcome.refused().forEach(this::block);
            return new Progress(true, false, outcome.refused().isEmpty() ? outcome.failure() : null);
        }
        deleter.startAfterEarlier(outcome.sent());
        if (keepWaiting.getAsBoolean()) {
            inFlight = send(read.rows());
        }
        return new Progress(read.foundRows() || hadBatch, hadBatch, null);
    }

    /** Waits for the batch in flight, resets the publisher, and deletes the rows that were sent. */
    void finish(BooleanSupplier keepWaiting) throws InterruptedException {
        InFlightBatch.Outcome outcome = awaitInFlight(keepWaiting);
        abandon();
        deleter.deleteNow(outcome.sent());
    }

    /** Forgets the batch in flight. Its rows are still in the table. */
    void abandon() {
        inFlight = InFlightBatch.EMPTY;
        reader.startOver();
        publisher.reset();
    }

    void close() {
        deleter.close();
    }

    private BatchReader.Read read() {
        List<Long> taken = new ArrayList<>(deleter.undeleted());
        taken.addAll(inFlight.seqs());
        return table.call("Could not read the outbox", connection -> {
            long changes = table.signal.blockedRowChanges();
            if (changes != blockedRowChangesSeen || System.nanoTime() - releasedAt >= RELEASE_INTERVAL_NANOS) {
                table.queue.release(connection, retryLimit);
                retryLimit = Math.min(2 * retryLimit, OutboxQueue.BATCH_ROWS);
                blockedRowChangesSeen = changes;
                releasedAt = System.nanoTime();
            }
            return reader.next(connection, taken);
        });
    }

    private InFlightBatch send(List<BatchReader.Row> rows) {
        if (!rows.isEmpty()) {
            clusterCheck.check();
        }
        List<Long> seqs = new ArrayList<>();
        List<OutboxMessage> messages = new ArrayList<>();
        for (BatchReader.Row row : rows) {
            try {
                messages.add(OutboxFormat.decode(row.body(), messageFactory));
                seqs.add(row.seq());
            } catch (Publisher.Unsendable e) {
                // The next read finds which of the later rows must wait for this one.
                block(InFlightBatch.Refusal.of(e), List.of(row.seq()));
                break;
            }
        }
        return messages.isEmpty()
                ? InFlightBatch.EMPTY
                : new InFlightBatch(seqs, publisher.send(messages), System.nanoTime());
    }

    private InFlightBatch.Outcome awaitInFlight(BooleanSupplier keepWaiting) throws InterruptedException {
        InFlightBatch batch = inFlight;
        inFlight = InFlightBatch.EMPTY;
        return batch.await(settings.sendTimeout(), () -> keepWaiting.getAsBoolean() && !publisher.isStuck());
    }

    private void block(InFlightBatch.Refusal refusal, List<Long> seqs) {
        table.call("Could not block a message", connection -> {
            Duration pause = refusal.temporary() ? TEMPORARY_REFUSAL_PAUSE : settings.retryBlockedAfter();
            table.queue.block(connection, seqs, refusal.reason(), pause, !refusal.temporary());
            return true;
        });
        if (!refusal.temporary()) {
            retryLimit = 1;
            warn(refusal, seqs);
        } else if (System.nanoTime() - warnedAt >= WARNING_INTERVAL_NANOS) {
            warnedAt = System.nanoTime();
            warn(refusal, seqs);
        }
    }

    private void warn(InFlightBatch.Refusal refusal, List<Long> seqs) {
        log.warn(
                "{} in {} cannot be sent, and later ones with the same key wait. See Outbox.blocked. {}",
                seqs.size() == 1 ? "A message" : seqs.size() + " messages",
                table.name(),
                refusal.reason());
    }
}
