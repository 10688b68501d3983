package dev.semel.kafka.internal.consumer;

import dev.semel.kafka.InboxConsumer;
import dev.semel.kafka.Stall;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The partitions that a consumer has, and their offsets. A commit that fails is only logged: the records come again,
 * and the inbox knows them. Used by the consumer's thread, except for {@link #stalls}.
 */
final class AssignedPartitions implements ConsumerRebalanceListener {
    private static final Logger log = LoggerFactory.getLogger(InboxConsumer.class);
    private static final Duration COMMIT_TIMEOUT = Duration.ofSeconds(5);

    /** The client keeps a whole response in memory for each partition that is paused. */
    private static final int MAX_PAUSED = 2;

    private static final long MAX_PARKED_BYTES = 16 << 20;

    private final Consumer<byte[], byte[]> consumer;
    private final OffsetGuard<byte[], byte[]> guard;
    private final Function<TopicPartition, PartitionQueue> newPartition;
    private final Map<TopicPartition, PartitionQueue> partitions = new ConcurrentHashMap<>();
    private final Map<TopicPartition, OffsetAndMetadata> committed = new HashMap<>();
    private final Set<TopicPartition> parked = new HashSet<>();
    private boolean committing;

    AssignedPartitions(
            Consumer<byte[], byte[]> consumer,
            OffsetGuard<byte[], byte[]> guard,
            Function<TopicPartition, PartitionQueue> newPartition) {
        this.consumer = consumer;
        this.guard = guard;
        this.newPartition = newPartition;
    }

    Collection<PartitionQueue> partitions() {
        return partitions.values();
    }

    /** For each partition, what comes first: its failing record or its hold. */
    List<Stall> stalls() {
        Map<TopicPartition, Stall> stalls = new LinkedHashMap<>();
        for (PartitionQueue partition : partitions()) {
            stalls.compute(partition.id(), (id, none) -> partition.stall());
        }
        for (PartitionStall hold : guard.holds()) {
            Stall failing = stalls.get(hold.partition());
            if (failing == null || failing.offset() >= hold.offset()) {
                stalls.put(
                        hold.partition(), new Stall(hold.partition(), hold.offset(), hold.cause(), hold.needsPerson()));
            }
        }
        return List.copyOf(stalls.values());
    }

    void skip(TopicPartition id, long offset) {
        guard.skip(id, offset);
    }

    /**
     * Polls, unless a partition that has not stalled still has records. So memory holds one poll's records, and a
     * bounded amount for the stalled partitions.
     */
    void poll(Duration timeout) {
        Set<TopicPartition> assigned = consumer.assignment();
        Set<TopicPartition> paused = new HashSet<>();
        boolean busy = false;
        for (PartitionQueue partition : partitions()) {
            if (assigned.contains(partition.id())) {
                busy |= !partition.isEmpty() && partition.stall() == null;
                setAside(partition, paused, MAX_PARKED_BYTES / assigned.size());
            }
        }
        Set<TopicPartition> resting = busy ? assigned : paused;
        consumer.pause(resting);
        consumer.resume(assigned.stream().filter(id -> !resting.contains(id)).toList());
        ConsumerRecords<byte[], byte[]> polled = guard.poll(timeout);
        for (TopicPartition id : polled.partitions()) {
            partitions.computeIfAbsent(id, newPartition).add(polled.records(id));
        }
    }

    /** Pauses the first few partitions that stall, and parks the others with their share of the memory. */
    private void setAside(PartitionQueue partition, Set<TopicPartition> paused, long share) {
        TopicPartition id = partition.id();
        if (partition.wantsRecords()) {
            if (parked.remove(id)) {
                guard.seek(id, partition.next());
            }
        } else if (partition.stall() != null) {
            boolean shortened = partition.dropFrom(guard::isTooOld);
            if (!shortened && !parked.contains(id) && paused.size() < MAX_PAUSED) {
                paused.add(id);
                return;
            }
            shortened |= partition.dropBeyond(share);
            if (parked.add(id) || shortened) {
                guard.park(id, partition.next());
            }
        }
    }

    /** One commit at a time, so that they do not pile up while the broker is away. */
    void commitInBackground() {
        Map<TopicPartition, OffsetAndMetadata> offsets = uncommitted(partitions.keySet());
        if (committing || offsets.isEmpty()) {
            return;
        }
        committing = true;
        guard.committing(offsets);
        consumer.commitAsync(offsets, (sent, failure) -> {
            committing = false;
            if (failure == null) {
                committed.putAll(offsets);
            } else {
                log.debug("Could not commit {}", offsets, failure);
            }
        });
    }

    /** Commits what is done and gives the partitions up. Their next owner reads whatever was not done. */
    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> revoked) {
        Map<TopicPartition, OffsetAndMetadata> offsets = uncommitted(revoked);
        try {
            if (!offsets.isEmpty()) {
                consumer.commitSync(offsets, COMMIT_TIMEOUT);
            }
        } catch (KafkaException e) {
            log.info("Could not commit {}, so some handled records will come again: {}", offsets, e.toString());
        }
        forget(revoked);
    }

    /** Another consumer has them already, and a commit could move its offsets back. */
    @Override
    public void onPartitionsLost(Collection<TopicPartition> lost) {
        forget(lost);
    }

    /** A partition that comes straight back may still be paused for records that have been forgotten. */
    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> assigned) {
        consumer.resume(
                assigned.stream().filter(id -> !partitions.containsKey(id)).toList());
    }

    private void forget(Collection<TopicPartition> gone) {
        for (TopicPartition id : gone) {
            PartitionQueue partition = partitions.get(id);
            // Should it come straight back, it must not go on from where it was parked or had read to.
            if (partition != null
                    && (parked.remove(id) || !partition.isEmpty())
                    && consumer.assignment().contains(id)) {
                guard.seek(id, partition.firstNotDone());
            }
        }
        partitions.keySet().removeAll(gone);
        committed.keySet().removeAll(gone);
    }

    private Map<TopicPartition, OffsetAndMetadata> uncommitted(Collection<TopicPartition> ids) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        for (TopicPartition id : ids) {
            PartitionQueue partition = partitions.get(id);
            OffsetAndMetadata done = partition == null ? null : partition.done();
            if (done != null && !done.equals(committed.get(id))) {
                offsets.put(id, done);
            }
        }
        return offsets;
    }
}
