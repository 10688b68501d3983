package dev.semel.kafka.internal;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;

/** Adds the settings that the guarantees need to a user's client settings, and refuses any that would break them. */
public final class ClientSettings {
    /** The size of a producer's default buffer. With this limit, only the topic decides what is too large. */
    public static final int MAX_REQUEST_BYTES = 32 << 20;

    /** The {@code auto.offset.reset} of every consumer. Semel applies the user's own value itself. */
    public static final String NO_OFFSET_RESET = "none";

    private static final int MAX_FETCH_BYTES = 16 << 20;

    private final Map<String, Object> values;

    private ClientSettings(Map<String, ?> given) {
        values = new HashMap<>(given);
    }

    /** Turns idempotence on explicitly, so that the client itself refuses too many requests in flight. */
    public static Map<String, Object> forProducer(Map<String, ?> given) {
        ClientSettings settings = new ClientSettings(given)
                .require(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, "a retry could write a record twice", "true")
                .require(ProducerConfig.ACKS_CONFIG, "an acknowledged record could be lost", "all", "-1");
        if (settings.text(ProducerConfig.RETRIES_CONFIG).equals("0")) {
            throw new IllegalArgumentException("With retries=0, Kafka cannot be idempotent. Remove the setting");
        }
        return settings.values;
    }

    /**
     * Allows one request at a time and no timeout, so that no later batch of a partition is sent after a refused one.
     * The relay has its own timeout.
     */
    public static Map<String, Object> forRelay(Map<String, ?> given) {
        ClientSettings checked = new ClientSettings(forProducer(given))
                .forbid(ProducerConfig.TRANSACTIONAL_ID_CONFIG, "the relay does not use Kafka's transactions")
                .require(ProducerConfig.PARTITIONER_IGNORE_KEYS_CONFIG, "a key would have no order", "false");
        if (checked.text(ProducerConfig.PARTITIONER_CLASS_CONFIG).endsWith(".roundrobinpartitioner")) {
            checked.forbid(ProducerConfig.PARTITIONER_CLASS_CONFIG, "it would send one key to several partitions");
        }
        Map<String, Object> settings = checked.values;
        settings.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
        settings.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, Integer.MAX_VALUE);
        settings.put(ProducerConfig.RETRIES_CONFIG, Integer.MAX_VALUE);
        settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, 100);
        // Only a metadata refresh tells a producer that a partition to which it does not send is available again.
        settings.put(ProducerConfig.METADATA_MAX_AGE_CONFIG, 1_000);
        settings.putIfAbsent(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, MAX_REQUEST_BYTES);
        settings.putIfAbsent(ProducerConfig.BATCH_SIZE_CONFIG, 64 << 10);
        settings.putIfAbsent(ProducerConfig.LINGER_MS_CONFIG, 1);
        return settings;
    }

    /** Adds what every consumer in front of an inbox needs, also that of a Spring listener. */
    public static Map<String, Object> withConsumerGuarantees(Map<String, ?> given) {
        return new ClientSettings(given)
                .require(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "unhandled records could be skipped", "false")
                .require(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "aborted records would be handled", "read_committed")
                .values;
    }

    /** Adds no session or assignor setting, because {@code group.protocol=consumer} would reject it. */
    public static Map<String, Object> forConsumer(Map<String, ?> given, String group) {
        Object otherGroup = given.get(ConsumerConfig.GROUP_ID_CONFIG);
        if (otherGroup != null && !group.equals(otherGroup)) {
            throw new IllegalArgumentException("The inbox belongs to the group " + group + ", and group.id is "
                    + otherGroup + ". Remove group.id");
        }
        Map<String, Object> settings = withConsumerGuarantees(given);
        settings.put(ConsumerConfig.GROUP_ID_CONFIG, group);
        settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, NO_OFFSET_RESET);
        settings.putIfAbsent(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, MAX_FETCH_BYTES);
        return settings;
    }

    /** Allows a dead letter as large as its record, and keeps its send from blocking the consumer for long. */
    public static Map<String, Object> forDeadLetters(Map<String, ?> consumer) {
        var settings =
                forProducer(forOtherClient(consumer, ConsumerConfig.configNames(), ProducerConfig.configNames()));
        settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, 200);
        settings.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, MAX_REQUEST_BYTES);
        settings.put(ProducerConfig.BUFFER_MEMORY_CONFIG, MAX_REQUEST_BYTES);
        // The record may have fitted its own topic only when compressed.
        settings.putIfAbsent(ProducerConfig.COMPRESSION_TYPE_CONFIG, "gzip");
        settings.putIfAbsent(ProducerConfig.LINGER_MS_CONFIG, 0);
        return settings;
    }

    /** Returns the settings for an admin client that connects as the producer does. */
    public static Map<String, Object> forAdmin(Map<String, ?> producer) {
        return forOtherClient(producer, ProducerConfig.configNames(), AdminClientConfig.configNames());
    }

    /** Removes the settings that only the first kind of client knows, and those that belong to one instance. */
    private static Map<String, Object> forOtherClient(Map<String, ?> given, Set<String> names, Set<String> otherNames) {
        Map<String, Object> shared = new HashMap<>(given);
        shared.keySet().removeIf(name -> names.contains(name) && !otherNames.contains(name));
        shared.keySet().removeAll(List.of(ConsumerConfig.CLIENT_ID_CONFIG, ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG));
        return shared;
    }

    private ClientSettings require(String name, String risk, String... allowed) {
        String given = text(name);
        if (!given.isEmpty() && !List.of(allowed).contains(given)) {
            throw new IllegalArgumentException(
                    "With " + name + "=" + given + ", " + risk + ". Remove the setting, or make it " + allowed[0]);
        }
        values.put(name, allowed[0]);
        return this;
    }

    private ClientSettings forbid(String name, String reason) {
        if (!text(name).isEmpty()) {
            throw new IllegalArgumentException("Remove the setting " + name + ": " + reason);
        }
        return this;
    }

    private String text(String name) {
        Object value = values.get(name);
        return value == null ? "" : value.toString().strip().toLowerCase(Locale.ROOT);
    }
}
