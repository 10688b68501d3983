package dev.semel.kafka.internal.consumer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.Text;
import dev.semel.kafka.internal.ClientSettings;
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

/** Sends the records that a consumer has given up to the dead-letter topic. Used by one thread. */
final class DeadLetterProducer {
    private static final int MAX_REASON_CHARS = 500;

    private final String topic;
    private final String group;
    private final Map<String, Object> settings;
    private @Nullable Producer<byte[], byte[]> producer;

    DeadLetterProducer(String topic, String group, Map<String, ?> consumerSettings) {
        this.topic = topic;
        this.group = group;
        this.settings = ClientSettings.forDeadLetters(consumerSettings);
    }

    /** Sends the record unchanged, including its ID, and adds headers with its origin and the failure. */
    CompletableFuture<@Nullable Void> send(ConsumerRecord<byte[], byte[]> record, Throwable cause) {
        ProducerRecord<byte[], byte[]> letter =
                new ProducerRecord<>(topic, null, record.key(), record.value(), record.headers());
        setHeader(letter, "group", group);
        setHeader(letter, "topic", record.topic());
        setHeader(letter, "partition", String.valueOf(record.partition()));
        setHeader(letter, "offset", String.valueOf(record.offset()));
        setHeader(letter, "reason", Text.cut(cause.toString(), MAX_REASON_CHARS));
        CompletableFuture<@Nullable Void> answer = new CompletableFuture<>();
        try {
            if (producer == null) {
                producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
            }
            producer.send(letter, (written, failure) -> {
                if (failure == null) {
                    answer.complete(null);
                } else {
                    answer.completeExceptionally(failure);
                }
            });
        } catch (KafkaException e) {
            // A producer that throws never recovers.
            close();
            answer.completeExceptionally(e);
        }
        return answer;
    }

    private static void setHeader(ProducerRecord<byte[], byte[]> letter, String name, String text) {
        letter.headers().remove("semel-dead-" + name).add("semel-dead-" + name, text.getBytes(UTF_8));
    }

    void close() {
        if (producer != null) {
            producer.close(Duration.ZERO);
            producer = null;
        }
    }
}
