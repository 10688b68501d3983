package dev.semel.kafka.internal.consumer;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/**
 * The partitions that a consumer has, and their offsets. A commit that fails is only logged: the records come again,
 * and the inbox drops them as duplicates. Used by the consumer's thread, except for {@link #stalls}.
 */
final class AssignedPartitions implements ConsumerRebalanceListener {
    private static final Duration COMMIT_TIMEOUT = Duration.ofSeconds(5);

    /** The client keeps a whole response in memory for each partition that is paused. */
    private static final int MAX_PAUSED = 2;

    private static final long MAX_PARKED_BYTES = 16 << 20;

    private final Consumer<byte[], byte[]> consumer;
    private final OffsetGuard<byte[], byte[]> guard;
    private final Function<TopicPartition, PartitionQueue> newQueue;
    private final Map<TopicPartition, PartitionQueue> queues = new ConcurrentHashMap<>();
    private final Map<TopicPartition, OffsetAndMetadata> committed = new HashMap<>();
    private final Set<TopicPartition> parked = new HashSet<>();
    private boolean committing;

    AssignedPartitions(
            Consumer<byte[], byte[]> consumer,
            OffsetGuard<byte[], byte[]> guard,
            Function<TopicPartition, PartitionQueue> newQueue) {
        this.consumer = consumer;
        this.guard = guard;
        this.newQueue = newQueue;
    }

    Collection<PartitionQueue> queues() {
        return queues.values();
    }

    /** Returns the earliest stall of each partition. At the same offset, that of the guard counts. */
    Collection<PartitionStall> stalls() {
        Map<TopicPartition, PartitionStall> earliest = new HashMap<>();
        Stream.concat(guard.stalls().stream(), queues().stream().map(PartitionQueue::stall))
                .filter(Objects::nonNull)
                .forEach(stall -> earliest.merge(stall.partition(), stall, (a, b) -> a.offset() <= b.offset() ? a : b));
        return earliest.values();
    }

    /**
     * Polls, but fetches nothing while a partition that is not stalled still has records. So memory holds the records
     * of one poll, and a bounded amount for the stalled partitions.
     */
    void poll(Duration timeout) {
        Set<TopicPartition> assigned = consumer.assignment();
        Set<TopicPartition> paused = new HashSet<>();
        boolean busy = false;
        for (PartitionQueue queue : queues()) {
            if (assigned.contains(queue.id())) {
                busy |= !queue.isEmpty() && queue.stall() == null;
                pauseOrPark(queue, paused, MAX_PARKED_BYTES / assigned.size());
            }
        }
        Set<TopicPartition> notFetched = busy ? assigned : paused;
        consumer.pause(notFetched);
        consumer.resume(assigned.stream().filter(id -> !notFetched.contains(id)).toList());
        ConsumerRecords<byte[], byte[]> polled = guard.poll(timeout);
        for (TopicPartition id : polled.partitions()) {
            queues.computeIfAbsent(id, newQueue).add(polled.records(id));
        }
    }

    /** Pauses the first few partitions that stall, and parks the others with up to {@code maxBytes} of records each. */
    private void pauseOrPark(PartitionQueue queue, Set<TopicPartition> paused, long maxBytes) {
        TopicPartition id = queue.id();
        if (queue.wantsRecords()) {
            if (parked.remove(id)) {
                guard.seek(id, queue.nextOffset());
            }
        } else if (queue.stall() != null) {
            boolean shortened = queue.dropFrom(guard::isTooOld);
            if (!shortened && !parked.contains(id) && paused.size() < MAX_PAUSED) {
                paused.add(id);
                return;
            }
            shortened |= queue.dropBeyond(maxBytes);
            if (parked.add(id) || shortened) {
                guard.park(id, queue.nextOffset());
            }
        }
    }

    /** Runs only one commit at a time, so that commits do not accumulate while the broker is down. */
    void commitInBackground() {
        Map<TopicPartition, OffsetAndMetadata> offsets = uncommitted(queues.keySet());
        if (committing || offsets.isEmpty()) {
            return;
        }
        committing = true;
        guard.onCommit(offsets);
        consumer.commitAsync(offsets, (sent, failure) -> {
            committing = false;
            if (failure == null) {
                committed.putAll(offsets);
            } else {
                ConsumerLoop.log.debug("Could not commit {}", offsets, failure);
            }
        });
    }

    /** Commits what is done and forgets the partitions. Their next owner reads whatever was not done. */
    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> revoked) {
        Map<TopicPartition, OffsetAndMetadata> offsets = uncommitted(revoked);
        try {
            if (!offsets.isEmpty()) {
                consumer.commitSync(offsets, COMMIT_TIMEOUT);
            }
        } catch (KafkaException e) {
            ConsumerLoop.log.info("Could not commit {}, so some records will come again: {}", offsets, e.toString());
        }
        forget(revoked);
    }

    /** Does not commit, because another consumer has the partitions, and a commit could move its offsets back. */
    @Override
    public void onPartitionsLost(Collection<TopicPartition> lost) {
        forget(lost);
    }

    /** Resumes the partitions. One that is assigned again at once may still be paused for forgotten records. */
    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> assigned) {
        consumer.resume(assigned.stream().filter(id -> !queues.containsKey(id)).toList());
    }

    private void forget(Collection<TopicPartition> gone) {
        for (TopicPartition id : gone) {
            PartitionQueue queue = queues.get(id);
            // If it is assigned again at once, it must continue from its first record that is not done.
            if (queue != null
                    && (parked.remove(id) || !queue.isEmpty())
                    && consumer.assignment().contains(id)) {
                guard.seek(id, queue.firstOffsetNotDone());
            }
        }
        queues.keySet().removeAll(gone);
        committed.keySet().removeAll(gone);
    }

    private Map<TopicPartition, OffsetAndMetadata> uncommitted(Collection<TopicPartition> ids) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        for (TopicPartition id : ids) {
            PartitionQueue queue = queues.get(id);
            OffsetAndMetadata done = queue == null ? null : queue.offsetToCommit();
            if (done != null && !done.equals(committed.get(id))) {
                offsets.put(id, done);
            }
        }
        return offsets;
    }
}
