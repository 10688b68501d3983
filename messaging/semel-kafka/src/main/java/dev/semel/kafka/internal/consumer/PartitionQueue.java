package dev.semel.kafka.internal.consumer;

import dev.semel.kafka.InboxConsumer;
import dev.semel.kafka.Stall;
import dev.semel.KeyReusedException;
import dev.semel.Verdict;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An assigned partition: the polled records that are not done, and how the first of them fares. The offset moves past
 * a record in two ways only: it is done, or the broker has acknowledged its dead letter. Used by one thread.
 */
final class PartitionQueue {
    private static final Logger log = LoggerFactory.getLogger(InboxConsumer.class);

    /** What a record waits for is often over in a moment, and looking again costs no try. */
    private static final RetryPolicy WAITS = new RetryPolicy(Integer.MAX_VALUE, Duration.ofMillis(20), Duration.ofSeconds(2));

    private static final int QUIET_WAITS = 5;
    private static final int WAITS_BETWEEN_WARNINGS = 30;
    private static final int EXTRA_RESTS_BEFORE_READING_AGAIN = 4;
    private static final long RECORD_OVERHEAD_BYTES = 512;

    private final TopicPartition id;
    private final RetryPolicy retries;
    private final @Nullable DeadLetterProducer deadLetters;
    private final Deque<ConsumerRecord<byte[], byte[]>> records = new ArrayDeque<>();

    private @Nullable OffsetAndMetadata done;
    private long next;
    private int failures;
    private int waits;
    private long restsUntil = System.nanoTime();
    private @Nullable Throwable givenUpFor;
    private @Nullable CompletableFuture<@Nullable Void> letter;
    private volatile @Nullable Stall stall;

    PartitionQueue(TopicPartition id, RetryPolicy retries, @Nullable DeadLetterProducer deadLetters) {
        this.id = id;
        this.retries = retries;
        this.deadLetters = deadLetters;
    }

    TopicPartition id() {
        return id;
    }

    void add(List<ConsumerRecord<byte[], byte[]>> polled) {
        Stall before = stall;
        if (records.isEmpty()
                && before != null
                && before.offset() != polled.get(0).offset()) {
            // The record that stalled was dropped from memory, and the topic has lost it since.
            startAfresh();
        }
        records.addAll(polled);
        next = records.getLast().offset() + 1;
    }

    /** The offset after the records that it has. */
    long next() {
        return next;
    }

    long firstNotDone() {
        return records.isEmpty() ? next : records.getFirst().offset();
    }

    /** Whether it has no record, and could use one. */
    boolean wantsRecords() {
        return records.isEmpty() && !waitsForPerson() && restsUntil - System.nanoTime() <= 0;
    }

    /** Drops the records after the first so many bytes, and says whether there were any. They must be read again. */
    boolean dropBeyond(long bytes) {
        long[] left = {bytes};
        return dropFrom(record -> {
            left[0] -= sizeOf(record);
            return left[0] < 0;
        });
    }

    /** The same for the first record that matches and all after it. One whose dead letter is under way is kept. */
    boolean dropFrom(Predicate<ConsumerRecord<byte[], byte[]>> unwanted) {
        int kept = 0;
        for (ConsumerRecord<byte[], byte[]> record : records) {
            if (unwanted.test(record) && (kept > 0 || letter == null)) {
                break;
            }
            kept++;
        }
        boolean any = records.size() > kept;
        while (records.size() > kept) {
            next = records.removeLast().offset();
        }
        if (any && kept == 0 && waits > 0) {
            restsUntil += WAITS.pauseAfter(waits).toNanos() * EXTRA_RESTS_BEFORE_READING_AGAIN;
        }
        return any;
    }

    private static long sizeOf(ConsumerRecord<byte[], byte[]> record) {
        long size = RECORD_OVERHEAD_BYTES + record.serializedKeySize() + record.serializedValueSize();
        for (Header header : record.headers()) {
            size += header.value() == null ? 0 : header.value().length;
        }
        return size;
    }

    private boolean waitsForPerson() {
        return givenUpFor != null && deadLetters == null;
    }

    boolean isEmpty() {
        return records.isEmpty();
    }

    /** The records to offer now. After a failure that is the failed one alone, which spares finding it again. */
    Collection<ConsumerRecord<byte[], byte[]>> due() {
        if (records.isEmpty() || givenUpFor != null || nanosOfRest() > 0) {
            return List.of();
        }
        return failures > 0 ? List.of(records.getFirst()) : records;
    }

    /** How long it can be left alone. */
    long nanosOfRest() {
        boolean idle = records.isEmpty() || waitsForPerson();
        return idle ? Long.MAX_VALUE : Math.max(0, restsUntil - System.nanoTime());
    }

    /** The offset to commit, once any record is done. */
    @Nullable
    OffsetAndMetadata done() {
        return done;
    }

    /** Any thread may ask. */
    @Nullable
    Stall stall() {
        return stall;
    }

    /** Takes the verdict on the first record. */
    void accept(Verdict verdict) {
        switch (verdict.kind()) {
            case HANDLED, DUPLICATE -> advance();
            case FAILED -> fail(verdict.cause().orElseThrow());
            case KEY_REUSED -> giveUp(verdict.cause().orElseThrow());
            case WAIT -> await(verdict.cause().orElseThrow());
            case NOT_TRIED -> {}
        }
    }

    void failToDecode(RuntimeException cause) {
        if (DecodingFailures.isOutage(cause)) {
            await(cause);
        } else {
            fail(cause);
        }
    }

    private void fail(Throwable cause) {
        if (++failures >= retries.tries()) {
            giveUp(cause);
            return;
        }
        log.warn("{} failed on try {} of {}", first(), failures, retries.tries(), cause);
        rest(retries.pauseAfter(failures), cause);
    }

    private void giveUp(Throwable cause) {
        givenUpFor = cause;
        stall = new Stall(id, records.getFirst().offset(), cause, deadLetters == null);
        String fate = deadLetters == null
                ? "Its partition is paused until InboxConsumer.retry, a rebalance or a restart"
                : "It goes to the dead-letter topic";
        String advice = cause instanceof KeyReusedException
                ? ". If it was split from a record whose ID it inherited, see IdSource.and"
                : "";
        log.error("{} cannot be handled. {}{}", first(), fate, advice, cause);
    }

    private void await(Throwable cause) {
        if (++waits % WAITS_BETWEEN_WARNINGS == QUIET_WAITS) {
            log.warn("{} has to wait, and its partition with it", first(), cause);
        }
        rest(WAITS.pauseAfter(waits), cause);
    }

    private void rest(Duration pause, Throwable cause) {
        restsUntil = System.nanoTime() + pause.toNanos();
        stall = new Stall(id, records.getFirst().offset(), cause, false);
    }

    /** Sends the dead letter of a record that was given up on, or looks whether it has arrived. It never waits. */
    void bury() {
        if (givenUpFor == null || deadLetters == null || records.isEmpty() || nanosOfRest() > 0) {
            return;
        }
        CompletableFuture<@Nullable Void> sent =
                letter == null ? deadLetters.send(records.getFirst(), givenUpFor) : letter;
        letter = sent.isDone() ? null : sent;
        if (letter != null) {
            restsUntil = System.nanoTime() + Duration.ofMillis(2).toNanos();
            return;
        }
        try {
            sent.join();
            advance();
        } catch (CompletionException e) {
            await(new KafkaException("The dead letter could not be sent", e.getCause()));
        }
    }

    /** Gives the first record a fresh set of tries, starting now, unless its dead letter is under way. */
    void retry() {
        if (letter == null) {
            startAfresh();
        }
    }

    private void advance() {
        ConsumerRecord<byte[], byte[]> record = records.removeFirst();
        done = new OffsetAndMetadata(record.offset() + 1, record.leaderEpoch(), "");
        if (stall != null) {
            startAfresh();
        }
    }

    private void startAfresh() {
        failures = 0;
        waits = 0;
        restsUntil = System.nanoTime();
        givenUpFor = null;
        stall = null;
    }

    private String first() {
        return "The record at offset " + records.getFirst().offset() + " of " + id;
    }
}
