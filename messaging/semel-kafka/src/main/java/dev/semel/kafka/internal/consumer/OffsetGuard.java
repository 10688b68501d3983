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

/**
 * Polls a consumer, and stalls a partition where unread records were deleted, or at a record that the inbox may have
 * forgotten. The client's {@code auto.offset.reset} must be {@code none}. The caller must report each commit and seek.
 *
 * <p>A partition that must wait is <em>parked</em>: it reads at its end, and what it reads is dropped. Pausing it would
 * keep a whole broker response in the client's memory. Used by the consumer's thread, except for {@link #stalls}.
 */
public final class OffsetGuard<K, V> {
    private static final long NONE = -1;
    private static final Duration LOOKUP_TIMEOUT = Duration.ofSeconds(5);
    private static final long COMMIT_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final boolean HAS_NEXT_OFFSETS = ConsumerRecords.class.getConstructors().length > 1;

    /** What the guard knows about one partition. */
    private static final class PartitionOffsets {
        long startedAt = NONE;
        long parkedAt = NONE;
        /** The end of the records that were returned, until it is committed. */
        long uncommitted = NONE;

        long committed = NONE;
        long skipsOldBefore = NONE;

        @Nullable
        PartitionStall lastLogged;
    }

    private final Consumer<K, V> consumer;
    private final StartPolicy startPolicy;
    private final Predicate<Instant> admits;
    private final Map<TopicPartition, PartitionOffsets> partitions = new HashMap<>();
    private final Map<TopicPartition, PartitionStall> stalls = new ConcurrentHashMap<>();
    private long nextCommitAt = System.nanoTime();

    /** @param admits is {@link dev.semel.Inbox#admits} */
    public OffsetGuard(Consumer<K, V> consumer, StartPolicy startPolicy, Predicate<Instant> admits) {
        this.consumer = consumer;
        this.startPolicy = startPolicy;
        this.admits = admits;
    }

    /** Returns the records that may go to the inbox. */
    public ConsumerRecords<K, V> poll(Duration timeout) {
        Set<TopicPartition> assigned = consumer.assignment();
        partitions.keySet().retainAll(assigned);
        stalls.keySet().retainAll(assigned);
        if (System.nanoTime() - nextCommitAt >= 0) {
            nextCommitAt = System.nanoTime() + COMMIT_INTERVAL_NANOS;
            assigned.forEach(this::commitPosition);
            stalls.values().forEach(this::askStoreAgain);
        }
        try {
            return filter(consumer.poll(timeout));
        } catch (NoOffsetForPartitionException e) {
            ignoreTimeout(() -> seekToStart(e.partitions()));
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

    /** Returns the offset of the next record that a poll may return. */
    public long position(TopicPartition partition, Duration timeout) {
        long parkedAt = offsetsOf(partition).parkedAt;
        if (parkedAt != NONE) {
            return parkedAt;
        }
        try {
            return consumer.position(partition, timeout);
        } catch (NoOffsetForPartitionException e) {
            seekToStart(e.partitions());
            return consumer.position(partition, timeout);
        }
    }

    /** Returns the {@link #position}, if it is known without asking the broker. */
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

    /** Reports that the caller is committing these offsets. */
    public void onCommit(Map<TopicPartition, OffsetAndMetadata> commits) {
        commits.forEach((partition, commit) -> {
            PartitionOffsets offsets = offsetsOf(partition);
            offsets.committed = commit.offset();
            if (commit.offset() >= offsets.uncommitted) {
                offsets.uncommitted = NONE;
            }
        });
    }

    /** Reports that the caller is seeking in this partition. It is then neither parked nor stalled. */
    public void onSeek(TopicPartition partition) {
        offsetsOf(partition).parkedAt = NONE;
        stalls.remove(partition);
    }

    /** Continues from this offset. */
    public void seek(TopicPartition partition, long offset) {
        onSeek(partition);
        consumer.seek(partition, offset);
    }

    /** Returns no more records of the partition until the next seek. They would start at this offset. */
    void park(TopicPartition partition, long offset) {
        onSeek(partition);
        offsetsOf(partition).parkedAt = offset;
        consumer.seekToEnd(List.of(partition));
    }

    /** Returns the stalled partitions. Any thread may call it. */
    public Collection<PartitionStall> stalls() {
        return List.copyOf(stalls.values());
    }

    /** Skips the gap, or the old records that the partition has now, if it is still stalled at this offset. */
    void skip(TopicPartition partition, long offset) {
        PartitionStall stall = stalls.get(partition);
        if (stall == null
                || !stall.needsPerson()
                || stall.offset() != offset
                || !consumer.assignment().contains(partition)) {
            return;
        }
        ignoreTimeout(() -> {
            List<TopicPartition> one = List.of(partition);
            if (stall.kind() == PartitionStall.Kind.GAP) {
                seek(partition, consumer.beginningOffsets(one, LOOKUP_TIMEOUT).getOrDefault(partition, offset));
            } else {
                offsetsOf(partition).skipsOldBefore =
                        consumer.endOffsets(one, LOOKUP_TIMEOUT).getOrDefault(partition, NONE);
                seek(partition, offset);
            }
            ConsumerLoop.log.warn("{} skips the records that stalled it at offset {}, as requested", partition, offset);
        });
    }

    /** Returns whether a record that a poll has returned would not be returned now. */
    boolean isTooOld(ConsumerRecord<?, ?> record) {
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

    /** The stall stays visible until the record has been read and admitted. */
    private void askStoreAgain(PartitionStall stall) {
        if (!stall.needsPerson()) {
            offsetsOf(stall.partition()).parkedAt = NONE;
            consumer.seek(stall.partition(), stall.offset());
        }
    }

    private ConsumerRecords<K, V> filter(ConsumerRecords<K, V> polled) {
        Map<TopicPartition, List<ConsumerRecord<K, V>>> passed = new LinkedHashMap<>();
        int count = 0;
        for (TopicPartition partition : polled.partitions()) {
            List<ConsumerRecord<K, V>> records = filter(partition, polled.records(partition));
            if (!records.isEmpty()) {
                passed.put(partition, records);
                count += records.size();
                offsetsOf(partition).uncommitted =
                        records.get(records.size() - 1).offset() + 1;
            }
        }
        return count == polled.count() && stalls.isEmpty() ? polled : recordsOf(passed);
    }

    private List<ConsumerRecord<K, V>> filter(TopicPartition partition, List<ConsumerRecord<K, V>> records) {
        PartitionOffsets offsets = offsetsOf(partition);
        if (stalls.containsKey(partition)
                && !records.isEmpty()
                && records.get(0).offset() <= offsets.parkedAt) {
            // A rebalance has put it back at its committed offset.
            onSeek(partition);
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
                    stop(PartitionStall.tooOld(partition, record));
                    return passed;
                }
            } catch (StoreUnavailableException e) {
                stop(PartitionStall.storeUnavailable(partition, record, e));
                return passed;
            }
        }
        stalls.remove(partition);
        return passed;
    }

    /** Leaves out the next offsets, because they would be after the records that were held back. */
    @SuppressWarnings("removal") // The one constructor that kafka-clients 3 has.
    private static <K, V> ConsumerRecords<K, V> recordsOf(Map<TopicPartition, List<ConsumerRecord<K, V>>> records) {
        return HAS_NEXT_OFFSETS ? new ConsumerRecords<>(records, Map.of()) : new ConsumerRecords<>(records);
    }

    /** Commits the first offset at once. Otherwise the next owner could not detect deleted records after it. */
    private void seekToStart(Set<TopicPartition> unread) {
        Set<TopicPartition> assigned = new HashSet<>(unread);
        assigned.retainAll(consumer.assignment());
        startPolicy.offsets(consumer, assigned, LOOKUP_TIMEOUT).forEach((partition, first) -> {
            PartitionOffsets offsets = offsetsOf(partition);
            offsets.startedAt = offsets.startedAt == NONE ? first : offsets.startedAt;
            seek(partition, offsets.startedAt);
            commit(partition, offsets.startedAt);
        });
    }

    private void recover(OffsetOutOfRangeException outOfRange) {
        ignoreTimeout(() -> outOfRange.partitions().forEach(partition -> recover(partition, outOfRange)));
    }

    private void recover(TopicPartition partition, OffsetOutOfRangeException outOfRange) {
        List<TopicPartition> one = List.of(partition);
        if (!consumer.assignment().contains(partition)) {
            return;
        }
        if (offsetsOf(partition).parkedAt != NONE) {
            consumer.seekToEnd(one);
            return;
        }
        long offset = outOfRange.offsetOutOfRangePartitions().getOrDefault(partition, 0L);
        long beginning = consumer.beginningOffsets(one, LOOKUP_TIMEOUT).getOrDefault(partition, offset);
        if (offset < beginning) {
            stop(PartitionStall.gap(partition, offset, beginning));
            return;
        }
        OffsetAndMetadata divergent = outOfRange instanceof LogTruncationException truncation
                ? truncation.divergentOffsets().get(partition)
                : null;
        long restartAt = divergent == null ? beginning : divergent.offset();
        ConsumerLoop.log.warn("{} was truncated or recreated. Reading offset {}, not {}", partition, restartAt, offset);
        seek(partition, restartAt);
    }

    private void stop(PartitionStall stall) {
        park(stall.partition(), stall.offset());
        stalls.put(stall.partition(), stall);
        PartitionOffsets offsets = offsetsOf(stall.partition());
        PartitionStall before = offsets.lastLogged;
        if (before == null || before.offset() != stall.offset() || before.kind() != stall.kind()) {
            offsets.lastLogged = stall;
            ConsumerLoop.log.error("A partition has stopped. {}", stall.cause().getMessage());
        }
    }

    /** Commits past the markers and aborted records of transactions. Once deleted, they would look like a gap. */
    private void commitPosition(TopicPartition partition) {
        PartitionOffsets offsets = offsetsOf(partition);
        long position = offsets.uncommitted == NONE ? knownPosition(partition).orElse(NONE) : NONE;
        if (position != NONE && position != offsets.committed) {
            commit(partition, position);
        }
    }

    private void commit(TopicPartition partition, long offset) {
        PartitionOffsets offsets = offsetsOf(partition);
        offsets.committed = offset;
        try {
            consumer.commitAsync(Map.of(partition, new OffsetAndMetadata(offset)), (sent, failure) -> {
                if (failure != null) {
                    offsets.committed = NONE;
                }
            });
        } catch (InvalidGroupIdException e) {
            ConsumerLoop.log.trace("A consumer without a group has no offsets to commit", e);
        }
    }

    /** Only logs a timeout, because the next poll meets the same problem and tries again. */
    private static void ignoreTimeout(Runnable lookup) {
        try {
            lookup.run();
        } catch (TimeoutException e) {
            ConsumerLoop.log.info("The broker did not return a partition's offsets in time: {}", e.getMessage());
        }
    }

    private PartitionOffsets offsetsOf(TopicPartition partition) {
        return partitions.computeIfAbsent(partition, unknown -> new PartitionOffsets());
    }
}
