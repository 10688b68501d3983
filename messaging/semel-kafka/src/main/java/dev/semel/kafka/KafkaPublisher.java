package dev.semel.kafka;

import dev.semel.jdbc.OutboxMessage;
import dev.semel.jdbc.Publisher;
import dev.semel.kafka.internal.ClientSettings;
import dev.semel.kafka.internal.publisher.OrderedProducer;
import dev.semel.kafka.internal.publisher.PartitionAvailability;
import dev.semel.kafka.internal.publisher.TopicBatch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * Sends the messages of an {@link dev.semel.jdbc.OutboxRelay} to Kafka. Each message becomes a record with its ID in
 * {@link IdSource#HEADER}.
 *
 * <p>A message is unsendable if it is too large or invalid, or if the broker says that its topic does not exist or may
 * not be written. It is temporarily unsendable while its partition has no leader or too few replicas in sync. A broker
 * that does not answer is an outage, and blocks no message. Not thread-safe.
 */
public final class KafkaPublisher implements Publisher {
    /** A topic that has just been created, by a person or on first use, is unknown for a moment. */
    private static final long NEW_TOPIC_GRACE_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final int MAX_MISSING_TOPICS = 1_000;

    private final Map<String, Object> settings;
    private final Map<String, Long> missingSince = new HashMap<>();
    private final PartitionAvailability availability;
    private final List<TopicBatch> unanswered = new ArrayList<>();
    private @Nullable OrderedProducer producer;

    private KafkaPublisher(Map<String, Object> settings) {
        this.settings = settings;
        this.availability = new PartitionAvailability(settings);
        try {
            producer = new OrderedProducer(settings);
        } catch (KafkaException e) {
            // A name that does not resolve is an outage like any other, and the relay reports it.
            if (!(e.getCause() instanceof ConfigException cause
                    && String.valueOf(cause.getMessage()).startsWith("No resolvable bootstrap"))) {
                availability.close();
                throw e;
            }
        }
    }

    /**
     * Creates a publisher with these producer settings. It sets the serializers, {@code max.block.ms}, {@code retries},
     * {@code delivery.timeout.ms}, {@code metadata.max.age.ms} and {@code max.in.flight.requests.per.connection}
     * itself. By default {@code max.request.size} fits the outbox's largest message. The broker may be down at this
     * point.
     *
     * @throws IllegalArgumentException if a setting would lose, repeat or reorder records
     */
    public static KafkaPublisher create(Map<String, ?> settings) {
        return new KafkaPublisher(ClientSettings.forRelay(settings));
    }

    @Override
    public List<CompletableFuture<@Nullable Void>> send(List<OutboxMessage> messages) {
        OrderedProducer connected = connect();
        unanswered.removeIf(TopicBatch::isAnswered);
        Map<String, Function<OutboxMessage, CompletableFuture<@Nullable Void>>> senders = new HashMap<>();
        return messages.stream()
                .map(message -> senders.computeIfAbsent(message.topic(), topic -> senderFor(topic, connected))
                        .apply(message))
                .toList();
    }

    @Override
    public Optional<String> clusterId() {
        return connect().clusterId();
    }

    private OrderedProducer connect() {
        if (producer == null) {
            producer = new OrderedProducer(settings);
        }
        return producer;
    }

    /** Looks up the topic once for each batch, so that a missing topic does not cost a wait for each message. */
    private Function<OutboxMessage, CompletableFuture<@Nullable Void>> senderFor(String topic, OrderedProducer kafka) {
        try {
            TopicBatch batch = new TopicBatch(topic, kafka, availability);
            missingSince.remove(topic);
            unanswered.add(batch);
            return batch::send;
        } catch (KafkaException | IllegalStateException e) {
            Exception failure = classifyTopicFailure(topic, e);
            return message -> kafka.refuse(message, failure);
        }
    }

    private Exception classifyTopicFailure(String topic, RuntimeException failure) {
        if (!(failure.getCause() instanceof UnknownTopicOrPartitionException)) {
            return OrderedProducer.classify(failure);
        }
        if (missingSince.size() > MAX_MISSING_TOPICS) {
            missingSince.clear();
        }
        long since = missingSince.computeIfAbsent(topic, missing -> System.nanoTime());
        return System.nanoTime() - since < NEW_TOPIC_GRACE_NANOS
                ? failure
                : new Unsendable("The topic " + topic + " does not exist. Create it", failure);
    }

    /** Returns whether a topic with unanswered messages has lost a partition since they were sent. */
    @Override
    public boolean isStuck() {
        return unanswered.stream().anyMatch(batch -> !batch.isAnswered() && batch.hasLostPartition());
    }

    @Override
    public void reset() {
        unanswered.clear();
        if (producer != null && !producer.tryReset()) {
            disconnect();
        }
    }

    @Override
    public void close() {
        disconnect();
        availability.close();
    }

    private void disconnect() {
        if (producer != null) {
            producer.close();
            producer = null;
        }
    }
}
