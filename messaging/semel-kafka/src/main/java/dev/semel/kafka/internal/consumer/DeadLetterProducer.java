package dev.semel.kafka.internal.consumer;

import dev.semel.kafka.internal.ClientSettings;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** The topic for records that a consumer has given up on. Used by one thread. */
final class DeadLetterProducer {
    private static final int LONGEST_REASON = 500;

    private final String topic;
    private final String group;
    private final Map<String, Object> settings;
    private @Nullable Producer<byte[], byte[]> producer;

    DeadLetterProducer(String topic, String group, Map<String, ?> consumerSettings) {
        this.topic = topic;
        this.group = group;
        this.settings = ClientSettings.ofDeadLetters(consumerSettings);
    }

    /** Sends the record as it came, its ID included, with headers that say where it came from and why it is here. */
    CompletableFuture<@Nullable Void> send(ConsumerRecord<byte[], byte[]> record, Throwable cause) {
        ProducerRecord<byte[], byte[]> letter =
                new ProducerRecord<>(topic, null, record.key(), record.value(), record.headers());
        String reason = cause.toString();
        note(letter, "group", group);
        note(letter, "topic", record.topic());
        note(letter, "partition", String.valueOf(record.partition()));
        note(letter, "offset", String.valueOf(record.offset()));
        note(letter, "reason", reason.substring(0, Math.min(reason.length(), LONGEST_REASON)));
        CompletableFuture<@Nullable Void> answer = new CompletableFuture<>();
        try {
            producer().send(letter, (written, failure) -> {
                if (failure == null) {
                    answer.complete(null);
                } else {
                    answer.completeExceptionally(failure);
                }
            });
        } catch (KafkaException e) {
            // A producer that throws is in a state that it never leaves.
            close();
            answer.completeExceptionally(e);
        }
        return answer;
    }

    private static void note(ProducerRecord<byte[], byte[]> letter, String name, String text) {
        letter.headers().remove("semel-dead-" + name).add("semel-dead-" + name, text.getBytes(UTF_8));
    }

    private Producer<byte[], byte[]> producer() {
        if (producer == null) {
            producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
        }
        return producer;
    }

    void close() {
        if (producer != null) {
            producer.close(Duration.ZERO);
            producer = null;
        }
    }
}
