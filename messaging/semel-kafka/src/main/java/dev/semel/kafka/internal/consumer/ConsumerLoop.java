package dev.semel.kafka.internal.consumer;

import dev.semel.kafka.Stall;
import dev.semel.Delivery;
import dev.semel.Inbox;
import dev.semel.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Polls, hands the records to the inbox, and commits the offsets of those that are done. It never sleeps: a record that
 * must rest has its partition paused while polling goes on, so no back-off can cost the consumer its membership.
 */
final class ConsumerLoop<K extends @Nullable Object, V extends @Nullable Object> {
    /** Also how soon the loop notices that it should stop. A wake-up would abort the last commit. */
    private static final Duration LONGEST_POLL = Duration.ofMillis(100);

    private final Inbox<ConsumerRecord<K, V>> inbox;
    private final RecordDecoder<K, V> decoder;
    private final AssignedPartitions assignment;
    private final Duration timeBetweenPolls;
    private final AtomicBoolean retryAsked = new AtomicBoolean();
    private final Map<TopicPartition, Long> skipsAsked = new ConcurrentHashMap<>();
    private volatile boolean stopping;

    ConsumerLoop(
            Inbox<ConsumerRecord<K, V>> inbox,
            RecordDecoder<K, V> decoder,
            AssignedPartitions assignment,
            Duration timeBetweenPolls) {
        this.inbox = inbox;
        this.decoder = decoder;
        this.assignment = assignment;
        this.timeBetweenPolls = timeBetweenPolls;
    }

    void run() {
        while (!stopping) {
            assignment.poll(pollTimeout());
            if (retryAsked.getAndSet(false)) {
                assignment.partitions().forEach(PartitionQueue::retry);
            }
            skipsAsked.forEach((partition, offset) -> {
                skipsAsked.remove(partition, offset);
                assignment.skip(partition, offset);
            });
            offerWhatIsDue();
            assignment.partitions().forEach(PartitionQueue::bury);
            assignment.commitInBackground();
        }
    }

    void stop() {
        stopping = true;
    }

    void retry() {
        retryAsked.set(true);
    }

    void skip(Stall stall) {
        skipsAsked.put(stall.partition(), stall.offset());
    }

    private Duration pollTimeout() {
        long nanos = assignment.partitions().stream()
                .mapToLong(PartitionQueue::nanosOfRest)
                .reduce(LONGEST_POLL.toNanos(), Math::min);
        return Duration.ofNanos(nanos);
    }

    private void offerWhatIsDue() {
        long deadline = System.nanoTime() + timeBetweenPolls.toNanos();
        List<Delivery<ConsumerRecord<K, V>>> deliveries = new ArrayList<>();
        List<PartitionQueue> owners = new ArrayList<>();
        // When time runs out, it must not always be the same partitions that go without.
        List<PartitionQueue> partitions = new ArrayList<>(assignment.partitions());
        Collections.shuffle(partitions);
        for (PartitionQueue partition : partitions) {
            for (Delivery<ConsumerRecord<K, V>> delivery : decodeDue(partition)) {
                deliveries.add(delivery);
                owners.add(partition);
            }
        }
        List<Verdict> verdicts = inbox.receive(deliveries, () -> stopping || System.nanoTime() - deadline > 0);
        for (int i = 0; i < verdicts.size(); i++) {
            owners.get(i).accept(verdicts.get(i));
        }
    }

    /** Stops at a record that cannot be decoded, which fails once it is the first. */
    private List<Delivery<ConsumerRecord<K, V>>> decodeDue(PartitionQueue partition) {
        List<Delivery<ConsumerRecord<K, V>>> deliveries = new ArrayList<>();
        for (ConsumerRecord<byte[], byte[]> record : partition.due()) {
            try {
                deliveries.add(decoder.decode(record).partition(partition));
            } catch (RuntimeException e) {
                if (deliveries.isEmpty()) {
                    partition.failToDecode(e);
                }
                break;
            }
        }
        return deliveries;
    }
}
