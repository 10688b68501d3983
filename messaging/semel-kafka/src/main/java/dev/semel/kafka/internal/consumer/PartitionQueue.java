package dev.semel.kafka.internal.consumer;

import dev.semel.Verdict;
import dev.semel.kafka.internal.MessageIds;
import dev.semel.kafka.internal.consumer.PartitionStall.Kind;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * The polled records of one partition that are not done yet. The offset moves past a record only when it is done, or
 * when the broker has acknowledged its dead letter. Used by one thread, except for {@link #stall}.
 */
final class PartitionQueue {
    private static final Duration DEAD_LETTER_CHECK_INTERVAL = Duration.ofMillis(2);
    private static final int EXTRA_PAUSES_BEFORE_FETCHING_AGAIN = 4;
    private static final long RECORD_OVERHEAD_BYTES = 512;

    private final TopicPartition id;
    private final RetryPolicy retryPolicy;
    private final @Nullable DeadLetterProducer deadLetters;
    private final Deque<ConsumerRecord<byte[], byte[]>> records = new ArrayDeque<>();

    private @Nullable OffsetAndMetadata offsetToCommit;
    private long nextOffset;

    // These three describe the first record.
    private RetryState retries;
    private @Nullable CompletableFuture<@Nullable Void> deadLetterInFlight;
    private volatile @Nullable PartitionStall stall;

    PartitionQueue(TopicPartition id, RetryPolicy retryPolicy, @Nullable DeadLetterProducer deadLetters) {
        this.id = id;
        this.retryPolicy = retryPolicy;
        this.deadLetters = deadLetters;
        retries = new RetryState(retryPolicy, ConsumerLoop.log);
    }

    TopicPartition id() {
        return id;
    }

    void add(List<ConsumerRecord<byte[], byte[]>> polled) {
        PartitionStall before = stall;
        if (records.isEmpty()
                && before != null
                && before.offset() != polled.get(0).offset()) {
            // The record that stalled was dropped from memory, and has since been deleted from the topic.
            resetRetries();
        }
        records.addAll(polled);
        nextOffset = records.getLast().offset() + 1;
    }

    /** Returns the offset after the records in the queue. */
    long nextOffset() {
        return nextOffset;
    }

    long firstOffsetNotDone() {
        return records.isEmpty() ? nextOffset : records.getFirst().offset();
    }

    /** Returns whether it is empty, and could handle a record now. */
    boolean wantsRecords() {
        return records.isEmpty() && !needsPerson() && retries.nanosUntilDue() == 0;
    }

    /** Drops the records that exceed this size in total, and returns whether there were any. They are fetched again. */
    boolean dropBeyond(long bytes) {
        long[] left = {bytes};
        return dropFrom(record -> {
            left[0] -= sizeOf(record);
            return left[0] < 0;
        });
    }

    /** Drops the first record that matches, and all after it. A record whose dead letter is in flight is kept. */
    boolean dropFrom(Predicate<ConsumerRecord<byte[], byte[]>> unwanted) {
        int kept = 0;
        for (ConsumerRecord<byte[], byte[]> record : records) {
            if (unwanted.test(record) && (kept > 0 || deadLetterInFlight == null)) {
                break;
            }
            kept++;
        }
        boolean droppedAny = records.size() > kept;
        while (records.size() > kept) {
            nextOffset = records.removeLast().offset();
        }
        if (droppedAny && kept == 0) {
            retries.extendWait(EXTRA_PAUSES_BEFORE_FETCHING_AGAIN);
        }
        return droppedAny;
    }

    private static long sizeOf(ConsumerRecord<byte[], byte[]> record) {
        long size = RECORD_OVERHEAD_BYTES + record.serializedKeySize() + record.serializedValueSize();
        for (Header header : record.headers()) {
            size += header.value() == null ? 0 : header.value().length;
        }
        return size;
    }

    private boolean needsPerson() {
        return retries.giveUpCause() != null && deadLetters == null;
    }

    boolean isEmpty() {
        return records.isEmpty();
    }

    /** Returns the records to handle now. A record that has failed goes alone, so the inbox need not search for it. */
    Collection<ConsumerRecord<byte[], byte[]>> due() {
        if (retries.giveUpCause() != null || nanosUntilDue() > 0) {
            return List.of();
        }
        return retries.hasFailed() ? List.of(records.getFirst()) : records;
    }

    long nanosUntilDue() {
        return records.isEmpty() || needsPerson() ? Long.MAX_VALUE : retries.nanosUntilDue();
    }

    /** Returns null until a record is done. */
    @Nullable
    OffsetAndMetadata offsetToCommit() {
        return offsetToCommit;
    }

    @Nullable
    PartitionStall stall() {
        return stall;
    }

    /** Applies the verdict on the first record. */
    void accept(Verdict verdict) {
        switch (verdict.kind()) {
            case HANDLED, DUPLICATE -> advance();
            case FAILED, KEY_REUSED, WAIT ->
                retryOrGiveUp(verdict.kind(), verdict.cause().orElseThrow());
            case NOT_TRIED -> {}
        }
    }

    /** Reports that the first record was not handled. */
    void retryOrGiveUp(Verdict.Kind verdict, Throwable cause) {
        long offset = records.getFirst().offset();
        String name = PartitionStall.describeRecord(id, offset);
        boolean retried = retries.scheduleRetry(verdict, cause, name);
        stall = new PartitionStall(id, offset, needsPerson() ? Kind.GIVEN_UP : Kind.RETRYING, cause);
        if (!retried) {
            String next = deadLetters == null
                    ? "Its partition is paused until InboxConsumer.retry, a rebalance or a restart"
                    : "It goes to the dead-letter topic";
            String advice = MessageIds.adviceIfReused(cause, "see IdSource.and");
            ConsumerLoop.log.error("{} cannot be handled. {}{}", name, next, advice, cause);
        }
    }

    /** Sends the dead letter of a record that was given up, or checks whether it has arrived. It never waits. */
    void sendDeadLetter() {
        Throwable cause = retries.giveUpCause();
        if (cause == null || deadLetters == null || nanosUntilDue() > 0) {
            return;
        }
        CompletableFuture<@Nullable Void> sent =
                deadLetterInFlight == null ? deadLetters.send(records.getFirst(), cause) : deadLetterInFlight;
        deadLetterInFlight = sent.isDone() ? null : sent;
        if (deadLetterInFlight != null) {
            retries.pause(DEAD_LETTER_CHECK_INTERVAL);
            return;
        }
        try {
            sent.join();
            advance();
        } catch (CompletionException e) {
            retryOrGiveUp(Verdict.Kind.WAIT, new KafkaException("The dead letter could not be sent", e.getCause()));
        }
    }

    /** Makes the first record due with all its tries, unless its dead letter is in flight. */
    void retryNow() {
        if (deadLetterInFlight == null) {
            resetRetries();
        }
    }

    private void advance() {
        ConsumerRecord<byte[], byte[]> record = records.removeFirst();
        offsetToCommit = new OffsetAndMetadata(record.offset() + 1, record.leaderEpoch(), "");
        if (stall != null) {
            resetRetries();
        }
    }

    private void resetRetries() {
        retries = new RetryState(retryPolicy, ConsumerLoop.log);
        stall = null;
    }
}
