package dev.semel.kafka.internal;

import dev.semel.kafka.internal.consumer.StartPolicy;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;

/** Completes a user's client settings with those that the guarantees need, and refuses any that would undo them. */
final class ClientSettings {
    private static final int MAX_FETCH_BYTES = 16 << 20;

    private final Map<String, Object> values;

    private ClientSettings(Map<String, ?> given) {
        values = new HashMap<>(given);
    }

    /** Once idempotence is explicit, the client itself refuses too many requests in flight. */
    static Map<String, Object> ofProducer(Map<String, ?> given) {
        return producer(given).values;
    }

    private static ClientSettings producer(Map<String, ?> given) {
        ClientSettings settings = new ClientSettings(given)
                .require(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, "a retry could write a record twice", "true")
                .require(ProducerConfig.ACKS_CONFIG, "an acknowledged record could be lost", "all", "-1");
        if (settings.text(ProducerConfig.RETRIES_CONFIG).equals("0")) {
            throw new IllegalArgumentException("With retries=0, Kafka cannot be idempotent. Remove the setting");
        }
        return settings;
    }

    /**
     * One request at a time and no time-out make a refused batch the last of its partition to leave the producer.
     * The relay has a time-out of its own.
     */
    static Map<String, Object> ofRelay(Map<String, ?> given) {
        ClientSettings settings = producer(given)
                .forbid(ProducerConfig.TRANSACTIONAL_ID_CONFIG, "the relay does not use Kafka's transactions")
                .require(ProducerConfig.PARTITIONER_IGNORE_KEYS_CONFIG, "a key would have no order", "false");
        if (settings.text(ProducerConfig.PARTITIONER_CLASS_CONFIG).endsWith(".roundrobinpartitioner")) {
            settings.forbid(ProducerConfig.PARTITIONER_CLASS_CONFIG, "it would scatter the messages of a key");
        }
        settings.values.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
        settings.values.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, Integer.MAX_VALUE);
        settings.values.put(ProducerConfig.RETRIES_CONFIG, Integer.MAX_VALUE);
        settings.values.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, 100);
        // Nothing else tells a producer that a partition to which it does not send is back.
        settings.values.put(ProducerConfig.METADATA_MAX_AGE_CONFIG, 1_000);
        settings.values.putIfAbsent(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, ProducerLimits.MAX_REQUEST_BYTES);
        settings.values.putIfAbsent(ProducerConfig.BATCH_SIZE_CONFIG, 64 << 10);
        settings.values.putIfAbsent(ProducerConfig.LINGER_MS_CONFIG, 1);
        return settings.values;
    }

    /** It adds no session or assignor setting, which {@code group.protocol=consumer} would reject. */
    static Map<String, Object> ofConsumer(Map<String, ?> given, String group) {
        Object otherGroup = given.get(ConsumerConfig.GROUP_ID_CONFIG);
        if (otherGroup != null && !group.equals(otherGroup)) {
            throw new IllegalArgumentException("The inbox belongs to the group " + group + ", and group.id is "
                    + otherGroup + ". Remove group.id");
        }
        ClientSettings settings = new ClientSettings(given)
                .require(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "unhandled records could be skipped", "false")
                .require(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "aborted records would be handled", "read_committed");
        settings.values.put(ConsumerConfig.GROUP_ID_CONFIG, group);
        settings.values.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, StartPolicy.OF_CLIENT);
        settings.values.putIfAbsent(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, MAX_FETCH_BYTES);
        return settings.values;
    }

    /** A dead letter is as large as its record, and its send must not keep the consumer from polling. */
    static Map<String, Object> ofDeadLetters(Map<String, ?> consumer) {
        ClientSettings settings = producer(connection(consumer, ConsumerConfig.configNames(), ProducerConfig.configNames()));
        settings.values.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, 200);
        settings.values.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, ProducerLimits.MAX_REQUEST_BYTES);
        settings.values.put(ProducerConfig.BUFFER_MEMORY_CONFIG, ProducerLimits.MAX_REQUEST_BYTES);
        // The record may have fitted its own topic only when compressed.
        settings.values.putIfAbsent(ProducerConfig.COMPRESSION_TYPE_CONFIG, "gzip");
        settings.values.putIfAbsent(ProducerConfig.LINGER_MS_CONFIG, 0);
        return settings.values;
    }

    /** For the questions that a relay's producer cannot ask. */
    static Map<String, Object> ofRelaysAdmin(Map<String, ?> relay) {
        return connection(relay, ProducerConfig.configNames(), AdminClientConfig.configNames());
    }

    /** What another kind of client, which knows other names, needs of a client's settings. */
    private static Map<String, Object> connection(Map<String, ?> given, Set<String> givenNames, Set<String> names) {
        Map<String, Object> shared = new HashMap<>(given);
        shared.keySet().removeIf(name -> givenNames.contains(name) && !names.contains(name));
        shared.keySet().removeAll(List.of(ConsumerConfig.CLIENT_ID_CONFIG, ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG));
        return shared;
    }

    private ClientSettings require(String name, String otherwise, String... allowed) {
        String given = text(name);
        if (!given.isEmpty() && !List.of(allowed).contains(given)) {
            throw new IllegalArgumentException(
                    "With " + name + "=" + given + ", " + otherwise + ". Remove the setting, or make it " + allowed[0]);
        }
        values.put(name, allowed[0]);
        return this;
    }

    private ClientSettings forbid(String name, String why) {
        if (!text(name).isEmpty()) {
            throw new IllegalArgumentException("Remove the setting " + name + ": " + why);
        }
        return this;
    }

    private String text(String name) {
        Object value = values.get(name);
        return value == null ? "" : value.toString().strip().toLowerCase(Locale.ROOT);
    }
}
