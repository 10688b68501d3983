package dev.semel.kafka;

import dev.semel.kafka.internal.ClientSettings;
import dev.semel.kafka.internal.publisher.OrderedProducer;
import dev.semel.kafka.internal.publisher.PartitionAvailability;
import dev.semel.kafka.internal.publisher.TopicBatch;
import dev.semel.jdbc.OutboxMessage;
import dev.semel.jdbc.Publisher;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * Kafka, for an {@link dev.semel.jdbc.OutboxRelay}. Each message becomes a record with its ID in {@link
 * IdSource#HEADER}.
 *
 * <p>A message is unsendable if it is too large or invalid, or if the broker says that its topic does not exist or may
 * not be written. It is unsendable for now while its partition has no leader or too few replicas in sync. A broker that
 * says nothing is an outage, and blocks no message. Not thread-safe.
 */
public final class KafkaPublisher implements Publisher {
    /** A topic that has just been created, by a person or on first use, is unknown for a moment. */
    private static final long NEW_TOPIC_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final int MOST_MISSING_TOPICS = 1_000;

    private final Map<String, Object> settings;
    private final Map<String, Long> missingSince = new HashMap<>();
    private final PartitionAvailability partitions;
    private final List<TopicBatch> unanswered = new ArrayList<>();
    private @Nullable OrderedProducer producer;

    private KafkaPublisher(Map<String, Object> settings) {
        this.settings = settings;
        this.partitions = new PartitionAvailability(settings);
        try {
            producer = new OrderedProducer(settings);
        } catch (KafkaException e) {
            // A name that does not resolve is an outage like any other, and the relay reports it.
            if (!(e.getCause() instanceof ConfigException cause
                    && String.valueOf(cause.getMessage()).startsWith("No resolvable bootstrap"))) {
                partitions.close();
                throw e;
            }
        }
    }

    /**
     * A publisher with these producer settings. It sets the serializers, {@code max.block.ms}, {@code retries}, {@code
     * delivery.timeout.ms}, {@code metadata.max.age.ms} and {@code max.in.flight.requests.per.connection} itself. Its
     * {@code max.request.size} fits the outbox's largest message, unless you set it. No broker need be reachable yet.
     *
     * @throws IllegalArgumentException if a setting would lose, repeat or reorder records
     */
    public static KafkaPublisher create(Map<String, ?> settings) {
        return new KafkaPublisher(ClientSettings.ofRelay(settings));
    }

    @Override
    public List<CompletableFuture<@Nullable Void>> send(List<OutboxMessage> messages) {
        OrderedProducer open = connect();
        unanswered.removeIf(TopicBatch::isAnswered);
        Map<String, TopicBatch> routes = new HashMap<>();
        List<CompletableFuture<@Nullable Void>> answers = messages.stream()
                .map(message -> routes.computeIfAbsent(message.topic(), topic -> routeTo(topic, open))
                        .send(message))
                .toList();
        unanswered.addAll(routes.values());
        return answers;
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

    /** Asked once a batch, so that a missing topic does not cost a wait for each of its messages. */
    private TopicBatch routeTo(String topic, OrderedProducer open) {
        try {
            TopicBatch route = TopicBatch.open(topic, open, partitions);
            missingSince.remove(topic);
            return route;
        } catch (KafkaException | IllegalStateException e) {
            return TopicBatch.closed(topic, open, partitions, problemWith(topic, e));
        }
    }

    private Exception problemWith(String topic, RuntimeException failure) {
        if (!(failure.getCause() instanceof UnknownTopicOrPartitionException)) {
            return OrderedProducer.diagnose(failure);
        }
        if (missingSince.size() > MOST_MISSING_TOPICS) {
            missingSince.clear();
        }
        long since = missingSince.computeIfAbsent(topic, missing -> System.nanoTime());
        return System.nanoTime() - since < NEW_TOPIC_NANOS
                ? failure
                : new Unsendable("The topic " + topic + " does not exist. Create it", failure);
    }

    /** Whether a topic that has yet to answer has lost a partition since it was sent to. */
    @Override
    public boolean isStuck() {
        return unanswered.stream().anyMatch(route -> !route.isAnswered() && route.hasLostAPartition());
    }

    @Override
    public void reset() {
        unanswered.clear();
        if (producer != null && !producer.startOver()) {
            disconnect();
        }
    }

    @Override
    public void close() {
        disconnect();
        partitions.close();
    }

    private void disconnect() {
        if (producer != null) {
            producer.close();
            producer = null;
        }
    }
}
