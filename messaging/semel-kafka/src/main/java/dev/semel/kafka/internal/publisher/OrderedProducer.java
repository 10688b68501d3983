package dev.semel.kafka.internal.publisher;

import dev.semel.kafka.IdSource;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.jdbc.OutboxMessage;
import dev.semel.jdbc.Publisher;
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
 * A producer on which no message overtakes a failed one with its key. Kafka's own carries on after a failure.
 *
 * <p>A message that fails within {@code send} was never queued, so it is enough to withhold the later ones of its key.
 * One that the broker refuses may have later ones queued behind it. Then the producer is closed from the callback,
 * which runs on its network thread before that can send another request.
 */
final class OrderedProducer {
    private record Key(String topic, ByteBuffer bytes) {}

    private final Producer<byte[], byte[]> kafka;
    private final ClusterIdListener cluster = new ClusterIdListener(this::close);
    private final Set<Key> failedKeys = new HashSet<>();
    private final AtomicInteger inFlight = new AtomicInteger();
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile boolean broken;
    /** Set when a send waited in vain, as every other would until the broker is back. */
    private @Nullable Exception congestion;

    OrderedProducer(Map<String, Object> settings) {
        kafka = new KafkaProducer<>(settings, cluster, new ByteArraySerializer());
    }

    /** The one cluster that it sends to, since it closes if another answers. */
    Optional<String> clusterId() {
        return cluster.id();
    }

    /** What it last heard of the topic. It waits briefly if that is nothing. */
    List<PartitionInfo> partitionsOf(String topic) {
        return kafka.partitionsFor(topic);
    }

    /** Without a partition, the producer chooses one. */
    CompletableFuture<@Nullable Void> send(OutboxMessage message, @Nullable Integer partition) {
        if (congestion != null) {
            return withhold(message, congestion);
        }
        if (broken || isBehindFailure(message)) {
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
                    noteFailure(message);
                    congestion = failure instanceof TimeoutException ? failure : null;
                } else {
                    close();
                }
                answer.completeExceptionally(diagnose(failure));
            });
        } catch (KafkaException | IllegalStateException e) {
            broken = true;
            answer.completeExceptionally(e);
        }
        return answer;
    }

    /** Fails a message without sending it. Only the first of a key is blamed; the others merely wait. */
    CompletableFuture<@Nullable Void> withhold(OutboxMessage message, Exception why) {
        boolean first = !isBehindFailure(message);
        noteFailure(message);
        return CompletableFuture.failedFuture(first ? why : new KafkaException("An earlier message failed"));
    }

    /** Forgets the failures, if it can be used again. */
    boolean startOver() {
        failedKeys.clear();
        congestion = null;
        return !broken && inFlight.get() == 0;
    }

    /** Fails whatever has not been sent. */
    void close() {
        broken = true;
        if (!closed.getAndSet(true)) {
            kafka.close(Duration.ZERO);
        }
    }

    /** The failure as the relay should see it. */
    static Exception diagnose(Exception failure) {
        boolean messagesFault = failure instanceof RecordTooLargeException
                || failure instanceof RecordBatchTooLargeException
                || failure instanceof InvalidRecordException
                || failure instanceof InvalidTimestampException
                || failure instanceof InvalidTopicException
                || failure instanceof TopicAuthorizationException;
        return messagesFault
                ? new Publisher.Unsendable(failure.getClass().getSimpleName() + ": " + failure.getMessage(), failure)
                : failure;
    }

    private boolean isBehindFailure(OutboxMessage message) {
        byte[] key = message.key();
        return key != null
                && !failedKeys.isEmpty()
                && failedKeys.contains(new Key(message.topic(), ByteBuffer.wrap(key)));
    }

    private void noteFailure(OutboxMessage message) {
        byte[] key = message.key();
        if (key != null) {
            failedKeys.add(new Key(message.topic(), ByteBuffer.wrap(key)));
        }
    }

    private static ProducerRecord<byte[], byte[]> recordOf(OutboxMessage message, @Nullable Integer partition) {
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>(message.topic(), partition, message.key(), message.value());
        for (Map.Entry<String, byte[]> header : message.headers()) {
            // A handler that passes on the headers it received must not pass on that message's identity.
            if (!header.getKey().equalsIgnoreCase(IdSource.HEADER)) {
                record.headers().add(header.getKey(), header.getValue());
            }
        }
        record.headers().add(IdSource.HEADER, message.id().getBytes(UTF_8));
        return record;
    }
}
