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
 * One batch's way to one topic. A producer would keep a message for a partition that is down until it is back, and
 * the relay would wait with it. So such a message is refused before the producer has it.
 */
final class TopicBatch {
    private final String topic;
    private final OrderedProducer producer;
    private final PartitionAvailability partitions;
    private final List<PartitionInfo> layout;
    private final Map<Integer, Exception> down;
    private final @Nullable Exception problem;
    private final List<CompletableFuture<@Nullable Void>> answers = new ArrayList<>();

    private TopicBatch(String topic, OrderedProducer producer, PartitionAvailability partitions, @Nullable Exception problem) {
        this.topic = topic;
        this.producer = producer;
        this.partitions = partitions;
        this.problem = problem;
        layout = problem == null ? producer.partitionsOf(topic) : List.of();
        down = partitions.down(layout);
    }

    /** Throws what the producer does if it cannot learn of the topic. */
    static TopicBatch open(String topic, OrderedProducer producer, PartitionAvailability partitions) {
        return new TopicBatch(topic, producer, partitions, null);
    }

    /** A route on which every message fails. */
    static TopicBatch closed(String topic, OrderedProducer producer, PartitionAvailability partitions, Exception problem) {
        return new TopicBatch(topic, producer, partitions, problem);
    }

    CompletableFuture<@Nullable Void> send(OutboxMessage message) {
        CompletableFuture<@Nullable Void> answer = sendOrWithhold(message);
        answers.add(answer);
        return answer;
    }

    private CompletableFuture<@Nullable Void> sendOrWithhold(OutboxMessage message) {
        if (problem != null) {
            return producer.withhold(message, problem);
        }
        if (down.isEmpty()) {
            return producer.send(message, null);
        }
        int partition = partitions.foresee(message, layout, down.keySet());
        Exception outage = down.get(partition);
        if (outage != null) {
            return producer.withhold(message, outage);
        }
        // Where a key goes is always the producer's choice, so a wrong guess cannot spoil the key's order.
        return producer.send(message, message.key() == null ? partition : null);
    }

    boolean isAnswered() {
        return answers.stream().allMatch(CompletableFuture::isDone);
    }

    boolean hasLostAPartition() {
        try {
            return !down.keySet()
                    .containsAll(partitions.down(producer.partitionsOf(topic)).keySet());
        } catch (KafkaException | IllegalStateException noNews) {
            return false;
        }
    }
}
