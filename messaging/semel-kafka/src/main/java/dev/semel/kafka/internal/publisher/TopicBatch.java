package dev.semel.kafka.internal.publisher;

import dev.semel.jdbc.OutboxMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.PartitionInfo;
import org.jspecify.annotations.Nullable;

/**
 * Sends the messages that one batch has for one topic. A message for an unavailable partition is refused here, because
 * the producer would keep it until the partition is back, and the whole relay would wait for it.
 */
public final class TopicBatch {
    private final String topic;
    private final OrderedProducer producer;
    private final PartitionAvailability availability;
    private final List<PartitionInfo> partitions;
    private final Map<Integer, Exception> unavailable;
    private final List<CompletableFuture<@Nullable Void>> answers = new ArrayList<>();

    /** Looks up the topic's partitions, and throws the producer's exception if that fails. */
    public TopicBatch(String topic, OrderedProducer producer, PartitionAvailability availability) {
        this.topic = topic;
        this.producer = producer;
        this.availability = availability;
        partitions = producer.partitionsOf(topic);
        unavailable = availability.unavailable(partitions);
    }

    public CompletableFuture<@Nullable Void> send(OutboxMessage message) {
        CompletableFuture<@Nullable Void> answer = sendOrRefuse(message);
        answers.add(answer);
        return answer;
    }

    private CompletableFuture<@Nullable Void> sendOrRefuse(OutboxMessage message) {
        if (unavailable.isEmpty()) {
            return producer.send(message, null);
        }
        int partition = availability.predictPartition(message, partitions, unavailable.keySet());
        Exception outage = unavailable.get(partition);
        if (outage != null) {
            return producer.refuse(message, outage);
        }
        // The producer always chooses the partition for a key, so a wrong prediction cannot break the key's order.
        return producer.send(message, message.key() == null ? partition : null);
    }

    public boolean isAnswered() {
        return answers.stream().allMatch(CompletableFuture::isDone);
    }

    public boolean hasLostPartition() {
        try {
            Map<Integer, Exception> unavailableNow = availability.unavailable(producer.partitionsOf(topic));
            return !unavailable.keySet().containsAll(unavailableNow.keySet());
        } catch (KafkaException | IllegalStateException lookupFailed) {
            return false;
        }
    }
}
