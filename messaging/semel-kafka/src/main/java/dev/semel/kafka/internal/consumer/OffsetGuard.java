package dev.semel.kafka.internal.consumer;

import dev.semel.StoreUnavailableException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.NoOffsetForPartitionException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InvalidGroupIdException;
import org.apache.kafka.common.errors.RecordDeserializationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Polls a consumer so that no record is skipped unnoticed, and none is returned that its inbox may have forgotten.
 * Either case puts a {@link PartitionStall} on the partition. The client's {@code auto.offset.reset} must be {@link
 * StartPolicy#OF_CLIENT}, and its owner must report each commit and seek.
 *
 * <p>A partition that must wait is <em>parked</em>: it reads at its end, and what it reads is dropped. Pausing it would
 * keep a whole response of the broker in the client's memory. Used by the consumer's thread, except for {@link #holds}.
 */
public final class OffsetGuard<K, V> {
    private static final Logger log = LoggerFactory.getLogger("dev.semel.kafka.InboxConsumer");

    private static final long NONE = -1;
    private static final Duration LOOKUP_TIMEOUT = Duration.ofSeconds(5);
    private static final long COMMIT_EVERY = TimeUnit.SECONDS.toNanos(1);
    private static final boolean HAS_NEXT_OFFSETS = ConsumerRecords.class.getConstructors().length > 1;

    /** The offsets that matter in one partition. */
    private static final class Offsets {
        long startedAt = NONE;
        long parkedAt = NONE;
        /** The end of the records that were returned, until it is committed. */
        long uncommitted = NONE;

        long committed = NONE;
        long skipsOldBefore = NONE;

        @Nullable
        PartitionStall reported;
    }

    private final Consumer<K, V> consumer;
    private final StartPolicy start;
    private final Predicate<Instant> admits;
    private final Map<TopicPartition, Offsets> partitions = new HashMap<>();
    private final Map<TopicPartition, PartitionStall> holds = new ConcurrentHashMap<>();
    private long commitAt = System.nanoTime();

    /** @param admits is {@link dev.semel.Inbox#admits} */
    public OffsetGuard(Consumer<K, V> consumer, StartPolicy start, Predicate<Instant> admits) {
        this.consumer = consumer;
        this.start = start;
        this.admits = admits;
    }

    /** The records that may go to the inbox. */
    public ConsumerRecords<K, V> poll(Duration timeout) {
        Set<TopicPartition> assigned = consumer.assignment();
        partitions.keySet().retainAll(assigned);
        holds.keySet().retainAll(assigned);
        if (System.nanoTime() - commitAt >= 0) {
            commitAt = System.nanoTime() + COMMIT_EVERY;
            assigned.forEach(this::commitPosition);
            holds.values().forEach(this::askStoreAgain);
        }
        try {
            return screen(consumer.poll(timeout));
        } catch (NoOffsetForPartitionException e) {
            unlessBrokerIsAway(() -> start(e.partitions()));
        } catch (OffsetOutOfRangeException e) {
            recover(e);
        } catch (RecordDeserializationException e) {
            if (offsetsOf(e.topicPartition()).parkedAt == NONE) {
                throw e;
            }
            consumer.seekToEnd(List.of(e.topicPartition()));
        }
        return ConsumerRecords.empty();
    }

    /** The offset of the next record that a poll may return. */
    public long position(TopicPartition partition, Duration timeout) {
        long parkedAt = offsetsOf(partition).parkedAt;
        if (parkedAt != NONE) {
            return parkedAt;
        }
        try {
            return consumer.position(partition, timeout);
        } catch (NoOffsetForPartitionException e) {
            start(e.partitions());
            return consumer.position(partition, timeout);
        }
    }

    /** The same, if it is known without asking the broker. */
    public OptionalLong knownPosition(TopicPartition partition) {
        long parkedAt = offsetsOf(partition).parkedAt;
        try {
            return OptionalLong.of(parkedAt == NONE ? consumer.position(partition, Duration.ZERO) : parkedAt);
        } catch (TimeoutException | NoOffsetForPartitionException e) {
            return OptionalLong.empty();
        } catch (OffsetOutOfRangeException e) {
            recover(e);
            return OptionalLong.empty();
        }
    }

    /** The owner is committing these. */
    public void committing(Map<TopicPartition, OffsetAndMetadata> commits) {
        commits.forEach((partition, commit) -> {
            Offsets offsets = offsetsOf(partition);
            offsets.committed = commit.offset();
            if (commit.offset() >= offsets.uncommitted) {
                offsets.uncommitted = NONE;
            }
        });
    }

    /** The owner is moving this partition, which ends its parking and its hold. */
    public void seeking(TopicPartition partition) {
        offsetsOf(partition).parkedAt = NONE;
        holds.remove(partition);
    }

    /** Reads on from this offset. */
    public void seek(TopicPartition partition, long offset) {
        seeking(partition);
        consumer.seek(partition, offset);
    }

    /** Returns no more records of the partition until the next seek. They would start at this offset. */
    public void park(TopicPartition partition, long offset) {
        seeking(partition);
        offsetsOf(partition).parkedAt = offset;
        consumer.seekToEnd(List.of(partition));
    }

    /** The partitions that are held. Any thread may ask. */
    public Collection<PartitionStall> holds() {
        return List.copyOf(holds.values());
    }

    /** Goes on after the gap, or without the old records that the partition has now, if it is still held there. */
    public void skip(TopicPartition partition, long offset) {
        PartitionStall hold = holds.get(partition);
        if (hold == null
                || !hold.needsPerson()
                || hold.offset() != offset
                || !consumer.assignment().contains(partition)) {
            return;
        }
        unlessBrokerIsAway(() -> {
            List<TopicPartition> one = List.of(partition);
            if (hold.kind() == PartitionStall.Kind.GAP) {
                seek(partition, consumer.beginningOffsets(one, LOOKUP_TIMEOUT).getOrDefault(partition, offset));
            } else {
                offsetsOf(partition).skipsOldBefore =
                        consumer.endOffsets(one, LOOKUP_TIMEOUT).getOrDefault(partition, NONE);
                seek(partition, offset);
            }
            log.warn("{} passes over the records that held it at offset {}, as it was told to", partition, offset);
        });
    }

    /** Whether a record that a poll has returned would not be returned now. */
    public boolean isTooOld(ConsumerRecord<?, ?> record) {
        try {
            return !isAdmitted(record);
        } catch (StoreUnavailableException e) {
            return true;
        }
    }

    /** A record without a timestamp counts as new. */
    private boolean isAdmitted(ConsumerRecord<?, ?> record) {
        return admits.test(record.timestamp() < 0 ? Instant.now() : Instant.ofEpochMilli(record.timestamp()));
    }

    /** The hold stays in sight until the record has been read and admitted. */
    private void askStoreAgain(PartitionStall hold) {
        if (!hold.needsPerson()) {
            offsetsOf(hold.partition()).parkedAt = NONE;
            consumer.seek(hold.partition(), hold.offset());
        }
    }

    private ConsumerRecords<K, V> screen(ConsumerRecords<K, V> polled) {
        Map<TopicPartition, List<ConsumerRecord<K, V>>> passed = new LinkedHashMap<>();
        int count = 0;
        for (TopicPartition partition : polled.partitions()) {
            List<ConsumerRecord<K, V>> records = screen(partition, polled.records(partition));
            if (!records.isEmpty()) {
                passed.put(partition, records);
                count += records.size();
                offsetsOf(partition).uncommitted =
                        records.get(records.size() - 1).offset() + 1;
            }
        }
        return count == polled.count() && holds.isEmpty() ? polled : recordsOf(passed);
    }

    private List<ConsumerRecord<K, V>> screen(TopicPartition partition, List<ConsumerRecord<K, V>> records) {
        Offsets offsets = offsetsOf(partition);
        if (holds.containsKey(partition) && !records.isEmpty() && records.get(0).offset() <= offsets.parkedAt) {
            // A rebalance has put it back at its committed offset.
            seeking(partition);
        }
        if (offsets.parkedAt != NONE || records.isEmpty()) {
            return List.of();
        }
        List<ConsumerRecord<K, V>> passed = new ArrayList<>(records.size());
        for (ConsumerRecord<K, V> record : records) {
            try {
                if (isAdmitted(record)) {
                    passed.add(record);
                } else if (record.offset() >= offsets.skipsOldBefore) {
                    hold(PartitionStall.ofOld(partition, record));
                    return passed;
                }
            } catch (StoreUnavailableException e) {
                hold(PartitionStall.ofStore(partition, record, e));
                return passed;
            }
        }
        holds.remove(partition);
        return passed;
    }

    /** With no next offsets, which would lie beyond the records that were held back. */
    @SuppressWarnings("removal") // The one constructor that kafka-clients 3 has.
    private static <K, V> ConsumerRecords<K, V> recordsOf(Map<TopicPartition, List<ConsumerRecord<K, V>>> records) {
        return HAS_NEXT_OFFSETS ? new ConsumerRecords<>(records, Map.of()) : new ConsumerRecords<>(records);
    }

    /** The start is committed at once, or else the next owner could not tell that records were deleted after it. */
    private void start(Set<TopicPartition> unread) {
        Set<TopicPartition> assigned = new HashSet<>(unread);
        assigned.retainAll(consumer.assignment());
        start.offsets(consumer, assigned, LOOKUP_TIMEOUT).forEach((partition, first) -> {
            Offsets offsets = offsetsOf(partition);
            offsets.startedAt = offsets.startedAt == NONE ? first : offsets.startedAt;
            seek(partition, offsets.startedAt);
            commit(partition, offsets.startedAt);
        });
    }

    private void recover(OffsetOutOfRangeException refusal) {
        unlessBrokerIsAway(() -> refusal.partitions().forEach(partition -> recover(partition, refusal)));
    }

    private void recover(TopicPartition partition, OffsetOutOfRangeException refusal) {
        List<TopicPartition> one = List.of(partition);
        if (!consumer.assignment().contains(partition)) {
            return;
        }
        if (offsetsOf(partition).parkedAt != NONE) {
            consumer.seekToEnd(one);
            return;
        }
        long offset = refusal.offsetOutOfRangePartitions().getOrDefault(partition, 0L);
        long beginning = consumer.beginningOffsets(one, LOOKUP_TIMEOUT).getOrDefault(partition, offset);
        if (offset < beginning) {
            hold(PartitionStall.ofGap(partition, offset, beginning));
            return;
        }
        OffsetAndMetadata divergent = refusal instanceof LogTruncationException truncation
                ? truncation.divergentOffsets().get(partition)
                : null;
        long again = divergent == null ? beginning : divergent.offset();
        log.warn(
                "{} was cut short or made again, so it is read from offset {} instead of {}", partition, again, offset);
        seek(partition, again);
    }

    private void hold(PartitionStall hold) {
        park(hold.partition(), hold.offset());
        holds.put(hold.partition(), hold);
        Offsets offsets = offsetsOf(hold.partition());
        PartitionStall before = offsets.reported;
        if (before == null || before.offset() != hold.offset() || before.kind() != hold.kind()) {
            offsets.reported = hold;
            log.error("A partition has stopped. {}", hold.cause().getMessage());
        }
    }

    /** Commits past the markers and aborted records of transactions. Once deleted, they would look like a gap. */
    private void commitPosition(TopicPartition partition) {
        Offsets offsets = offsetsOf(partition);
        if (offsets.uncommitted != NONE) {
            return;
        }
        knownPosition(partition).ifPresent(position -> {
            if (position != offsets.committed) {
                commit(partition, position);
            }
        });
    }

    private void commit(TopicPartition partition, long offset) {
        Offsets offsets = offsetsOf(partition);
        offsets.committed = offset;
        try {
            consumer.commitAsync(Map.of(partition, new OffsetAndMetadata(offset)), (sent, failure) -> {
                if (failure != null) {
                    offsets.committed = NONE;
                }
            });
        } catch (InvalidGroupIdException e) {
            log.trace("A consumer without a group has no offsets to commit", e);
        }
    }

    /** The next poll meets the same problem, and tries again. */
    private static void unlessBrokerIsAway(Runnable lookup) {
        try {
            lookup.run();
        } catch (TimeoutException e) {
            log.info("The broker has not told a partition's offsets: {}", e.getMessage());
        }
    }

    private Offsets offsetsOf(TopicPartition partition) {
        return partitions.computeIfAbsent(partition, unknown -> new Offsets());
    }
}
