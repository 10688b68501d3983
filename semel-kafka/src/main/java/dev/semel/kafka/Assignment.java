package dev.semel.kafka;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
 * and the inbox knows them. Used by the consumer's thread, except for {@link #partitions}.
 */
final class Assignment implements ConsumerRebalanceListener {
    private static final Logger log = LoggerFactory.getLogger(InboxConsumer.class);
    private static final Duration COMMIT_TIMEOUT = Duration.ofSeconds(5);

    private final Consumer<byte[], byte[]> consumer;
    private final Function<TopicPartition, Partition> newPartition;
    private final Map<TopicPartition, Partition> partitions = new ConcurrentHashMap<>();
    private final Map<TopicPartition, OffsetAndMetadata> committed = new HashMap<>();
    private boolean committing;

    Assignment(Consumer<byte[], byte[]> consumer, Function<TopicPartition, Partition> newPartition) {
        this.consumer = consumer;
        this.newPartition = newPartition;
    }

    Collection<Partition> partitions() {
        return partitions.values();
    }

    /** Polls the partitions that have nothing left to do, so none ever holds more than one poll's records. */
    void poll(Duration timeout) {
        consumer.pause(ids(false));
        consumer.resume(ids(true));
        ConsumerRecords<byte[], byte[]> polled = consumer.poll(timeout);
        for (TopicPartition id : polled.partitions()) {
            partitions.computeIfAbsent(id, newPartition).add(polled.records(id));
        }
    }

    private List<TopicPartition> ids(boolean empty) {
        return partitions().stream()
                .filter(partition -> partition.isEmpty() == empty)
                .map(Partition::id)
                .filter(consumer.assignment()::contains)
                .toList();
    }

    /** One commit at a time, so that they do not pile up while the broker is away. */
    void commitInBackground() {
        Map<TopicPartition, OffsetAndMetadata> offsets = uncommitted(partitions.keySet());
        if (committing || offsets.isEmpty()) {
            return;
        }
        committing = true;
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
        partitions.keySet().removeAll(gone);
        committed.keySet().removeAll(gone);
    }

    private Map<TopicPartition, OffsetAndMetadata> uncommitted(Collection<TopicPartition> ids) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        for (TopicPartition id : ids) {
            Partition partition = partitions.get(id);
            OffsetAndMetadata done = partition == null ? null : partition.done();
            if (done != null && !done.equals(committed.get(id))) {
                offsets.put(id, done);
            }
        }
        return offsets;
    }
}
