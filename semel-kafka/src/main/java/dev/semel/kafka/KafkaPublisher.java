package dev.semel.kafka;

import dev.semel.jdbc.OutboxMessage;
import dev.semel.jdbc.Publisher;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * Kafka, for an {@link dev.semel.jdbc.OutboxRelay}. Each message becomes a record with its ID in {@link
 * IdSource#HEADER}.
 *
 * <p>A message is unsendable if it is too large or invalid, or if the broker says that its topic does not exist or may
 * not be written. A broker that says nothing is an outage, and blocks no message. Not thread-safe.
 */
public final class KafkaPublisher implements Publisher {
    /** A topic that has just been created, by a person or on first use, is unknown for a moment. */
    private static final long NEW_TOPIC_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final int MOST_MISSING_TOPICS = 1_000;

    private final Map<String, Object> settings;
    private final Map<String, Long> missingSince = new HashMap<>();
    private @Nullable OrderedProducer producer;

    private KafkaPublisher(Map<String, Object> settings) {
        this.settings = settings;
        this.producer = new OrderedProducer(settings);
    }

    /**
     * A publisher with these producer settings. It sets the serializers, {@code max.block.ms}, {@code retries}, {@code
     * delivery.timeout.ms} and {@code max.in.flight.requests.per.connection} itself.
     *
     * @throws IllegalArgumentException if a setting would lose, repeat or reorder records
     */
    public static KafkaPublisher create(Map<String, ?> settings) {
        return new KafkaPublisher(Settings.ofRelay(settings));
    }

    @Override
    public List<CompletableFuture<@Nullable Void>> send(List<OutboxMessage> messages) {
        OrderedProducer open = producer == null ? new OrderedProducer(settings) : producer;
        producer = open;
        Map<String, Optional<Exception>> topics = new HashMap<>();
        return messages.stream()
                .map(message -> topics.computeIfAbsent(message.topic(), topic -> problemWith(topic, open))
                        .map(problem -> open.withhold(message, problem))
                        .orElseGet(() -> open.send(message)))
                .toList();
    }

    /** Asked once a batch, so that a missing topic does not cost a wait for each of its messages. */
    private Optional<Exception> problemWith(String topic, OrderedProducer open) {
        try {
            open.awaitMetadata(topic);
            missingSince.remove(topic);
            return Optional.empty();
        } catch (KafkaException | IllegalStateException e) {
            if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
                return Optional.of(OrderedProducer.diagnose(e));
            }
            if (missingSince.size() > MOST_MISSING_TOPICS) {
                missingSince.clear();
            }
            long since = missingSince.computeIfAbsent(topic, missing -> System.nanoTime());
            return Optional.of(
                    System.nanoTime() - since < NEW_TOPIC_NANOS
                            ? e
                            : new Unsendable("The topic " + topic + " does not exist. Create it", e));
        }
    }

    @Override
    public void reset() {
        if (producer != null && !producer.startOver()) {
            close();
        }
    }

    @Override
    public void close() {
        if (producer != null) {
            producer.close();
            producer = null;
        }
    }
}
