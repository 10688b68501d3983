package dev.semel.kafka.internal.publisher;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.jdbc.OutboxMessage;
import dev.semel.jdbc.Publisher;
import dev.semel.kafka.IdSource;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * A producer that sends no message after a failed one with the same key. Kafka's own producer would continue.
 *
 * <p>A message that fails within {@code send} was never queued, so it is enough to refuse the later ones with its key.
 * One that the broker refuses may have later ones queued behind it. Then the producer is closed from the callback,
 * which runs on its network thread before that can send another request.
 */
public final class OrderedProducer {
    private record Key(String topic, ByteBuffer bytes) {}

    private final Producer<byte[], byte[]> kafka;
    private final ClusterIdListener cluster = new ClusterIdListener(this::close);
    private final Set<Key> failedKeys = new HashSet<>();
    private final AtomicInteger inFlight = new AtomicInteger();
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile boolean broken;
    /** Set when a send has timed out, because every other send would too until the broker is back. */
    private @Nullable Exception sendTimeout;

    public OrderedProducer(Map<String, Object> settings) {
        kafka = new KafkaProducer<>(settings, cluster, new ByteArraySerializer());
    }

    /** Returns the ID of the only cluster that it sends to. It closes itself if another cluster answers. */
    public Optional<String> clusterId() {
        return cluster.id();
    }

    /** Returns the topic's cached metadata, and waits briefly if there is none. */
    List<PartitionInfo> partitionsOf(String topic) {
        return kafka.partitionsFor(topic);
    }

    /** Sends the message. If the partition is null, the producer chooses one. */
    CompletableFuture<@Nullable Void> send(OutboxMessage message, @Nullable Integer partition) {
        if (sendTimeout != null) {
            return refuse(message, sendTimeout);
        }
        if (broken || hasFailedKey(message)) {
            return CompletableFuture.failedFuture(new KafkaException("An earlier message failed"));
        }
        CompletableFuture<@Nullable Void> answer = new CompletableFuture<>();
        Thread caller = Thread.currentThread();
        inFlight.incrementAndGet();
        try {
            kafka.send(recordOf(message, partition), (written, failure) -> {
                inFlight.decrementAndGet();
                if (failure == null) {
                    answer.complete(null);
                    return;
                }
                if (Thread.currentThread().equals(caller)) {
                    markKeyFailed(message);
                    sendTimeout = failure instanceof TimeoutException ? failure : null;
                } else {
                    close();
                }
                answer.completeExceptionally(classify(failure));
            });
        } catch (KafkaException | IllegalStateException e) {
            broken = true;
            answer.completeExceptionally(e);
        }
        return answer;
    }

    /** Fails a message without sending it. Only the first message of a key gets the reason, and can be blocked. */
    public CompletableFuture<@Nullable Void> refuse(OutboxMessage message, Exception reason) {
        boolean first = !hasFailedKey(message);
        markKeyFailed(message);
        return CompletableFuture.failedFuture(first ? reason : new KafkaException("An earlier message failed"));
    }

    /** Forgets the failures, and returns whether this producer can be used again. */
    public boolean tryReset() {
        failedKeys.clear();
        sendTimeout = null;
        return !broken && inFlight.get() == 0;
    }

    /** Closes the producer, which fails every message that has not been sent. */
    public void close() {
        broken = true;
        if (!closed.getAndSet(true)) {
            kafka.close(Duration.ZERO);
        }
    }

    /** Wraps the failure in {@link Publisher.Unsendable} if the message itself caused it. */
    public static Exception classify(Exception failure) {
        boolean causedByMessage = failure instanceof RecordTooLargeException
                || failure instanceof RecordBatchTooLargeException
                || failure instanceof InvalidRecordException
                || failure instanceof InvalidTimestampException
                || failure instanceof InvalidTopicException
                || failure instanceof TopicAuthorizationException;
        return causedByMessage
                ? new Publisher.Unsendable(failure.getClass().getSimpleName() + ": " + failure.getMessage(), failure)
                : failure;
    }

    private boolean hasFailedKey(OutboxMessage message) {
        byte[] key = message.key();
        return key != null
                && !failedKeys.isEmpty()
                && failedKeys.contains(new Key(message.topic(), ByteBuffer.wrap(key)));
    }

    private void markKeyFailed(OutboxMessage message) {
        byte[] key = message.key();
        if (key != null) {
            failedKeys.add(new Key(message.topic(), ByteBuffer.wrap(key)));
        }
    }

    private static ProducerRecord<byte[], byte[]> recordOf(OutboxMessage message, @Nullable Integer partition) {
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>(message.topic(), partition, message.key(), message.value());
        for (Map.Entry<String, byte[]> header : message.headers()) {
            // A handler may copy the headers that it received, but the new message must not get the received ID.
            if (!header.getKey().equalsIgnoreCase(IdSource.HEADER)) {
                record.headers().add(header.getKey(), header.getValue());
            }
        }
        record.headers().add(IdSource.HEADER, message.id().getBytes(UTF_8));
        return record;
    }
}
