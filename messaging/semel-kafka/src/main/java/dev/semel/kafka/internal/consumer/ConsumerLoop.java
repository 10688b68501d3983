package dev.semel.kafka.internal.consumer;

import dev.semel.Delivery;
import dev.semel.Inbox;
import dev.semel.Verdict;
import dev.semel.kafka.InboxConsumer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread of an {@link InboxConsumer}. It polls, gives the records to the inbox, and commits the offsets of those
 * that are done. It never sleeps: a record that must wait pauses only its partition. So no back-off can remove the
 * consumer from its group.
 */
public final class ConsumerLoop<K extends @Nullable Object, V extends @Nullable Object> {
    /** The logger of this package, which has the name that users know. */
    static final Logger log = LoggerFactory.getLogger(InboxConsumer.class);

    /** Also limits how late the loop notices {@link #close}. Kafka's {@code wakeup} would abort the last commit. */
    private static final Duration MAX_POLL_TIMEOUT = Duration.ofMillis(100);

    private final Inbox<ConsumerRecord<K, V>> inbox;
    private final RecordDecoder<K, V> decoder;
    private final @Nullable DeadLetterProducer deadLetters;
    private final Consumer<byte[], byte[]> consumer;
    private final OffsetGuard<byte[], byte[]> guard;
    private final AssignedPartitions assigned;
    private final Duration timeBetweenPolls;
    private final Thread thread;
    private final AtomicBoolean retryRequested = new AtomicBoolean();
    private final Map<TopicPartition, Long> requestedSkips = new ConcurrentHashMap<>();
    private final CompletableFuture<@Nullable Void> stopped = new CompletableFuture<>();
    private volatile boolean stopping;

    public ConsumerLoop(
            Inbox<ConsumerRecord<K, V>> inbox,
            List<String> topics,
            Map<String, Object> settings,
            StartPolicy startPolicy,
            RecordDecoder<K, V> decoder,
            RetryPolicy retries,
            @Nullable String deadLetterTopic) {
        this.inbox = inbox;
        this.decoder = decoder;
        deadLetters = deadLetterTopic == null ? null : new DeadLetterProducer(deadLetterTopic, inbox.group(), settings);
        consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        guard = new OffsetGuard<>(consumer, startPolicy, inbox::admits);
        assigned = new AssignedPartitions(consumer, guard, id -> new PartitionQueue(id, retries, deadLetters));
        // Leaves most of the allowed interval to the transaction that is running when this time ends.
        Object allowedMillis = settings.getOrDefault(ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG, 300_000);
        timeBetweenPolls = Duration.ofMillis(
                Math.min(Long.parseLong(allowedMillis.toString().strip()) / 4, 5_000));
        thread = new Thread(() -> run(topics), "semel-consumer-" + inbox.group());
    }

    public void start() {
        thread.start();
    }

    public Collection<PartitionStall> stalls() {
        return assigned.stalls();
    }

    public void requestRetry() {
        retryRequested.set(true);
    }

    public void requestSkip(TopicPartition partition, long offset) {
        requestedSkips.put(partition, offset);
    }

    public CompletionStage<@Nullable Void> stopped() {
        return stopped.minimalCompletionStage();
    }

    public void close() {
        stopping = true;
        try {
            if (!Thread.currentThread().equals(thread)) {
                thread.join();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void run(List<String> topics) {
        // Closing revokes the partitions, which commits their offsets.
        try (consumer) {
            consumer.subscribe(topics, assigned);
            while (!stopping) {
                assigned.poll(pollTimeout());
                applyRequests();
                handleDueRecords();
                assigned.queues().forEach(PartitionQueue::sendDeadLetter);
                assigned.commitInBackground();
            }
        } catch (RuntimeException | Error e) {
            log.error("The consumer of {} has stopped. No record is lost", topics, e);
            stopped.completeExceptionally(e);
        } finally {
            if (deadLetters != null) {
                deadLetters.close();
            }
            stopped.complete(null);
        }
    }

    private void applyRequests() {
        if (retryRequested.getAndSet(false)) {
            assigned.queues().forEach(PartitionQueue::retryNow);
        }
        requestedSkips.forEach((partition, offset) -> {
            requestedSkips.remove(partition, offset);
            guard.skip(partition, offset);
        });
    }

    private Duration pollTimeout() {
        long nanos = assigned.queues().stream()
                .mapToLong(PartitionQueue::nanosUntilDue)
                .reduce(MAX_POLL_TIMEOUT.toNanos(), Math::min);
        return Duration.ofNanos(nanos);
    }

    private void handleDueRecords() {
        long deadline = System.nanoTime() + timeBetweenPolls.toNanos();
        List<Delivery<ConsumerRecord<K, V>>> deliveries = new ArrayList<>();
        List<PartitionQueue> owners = new ArrayList<>();
        // When time runs out, the same partitions must not always be the ones that are left out.
        List<PartitionQueue> queues = new ArrayList<>(assigned.queues());
        Collections.shuffle(queues);
        for (PartitionQueue queue : queues) {
            for (Delivery<ConsumerRecord<K, V>> delivery : decodeDue(queue)) {
                deliveries.add(delivery);
                owners.add(queue);
            }
        }
        List<Verdict> verdicts = inbox.receive(deliveries, () -> stopping || System.nanoTime() - deadline > 0);
        for (int i = 0; i < verdicts.size(); i++) {
            owners.get(i).accept(verdicts.get(i));
        }
    }

    /** Stops at a record that cannot be decoded. That counts as a try only when it is first in its queue. */
    private List<Delivery<ConsumerRecord<K, V>>> decodeDue(PartitionQueue queue) {
        List<Delivery<ConsumerRecord<K, V>>> deliveries = new ArrayList<>();
        for (ConsumerRecord<byte[], byte[]> record : queue.due()) {
            try {
                deliveries.add(decoder.decode(record).partition(queue));
            } catch (RuntimeException e) {
                if (deliveries.isEmpty()) {
                    queue.retryOrGiveUp(DecodingFailures.isOutage(e) ? Verdict.Kind.WAIT : Verdict.Kind.FAILED, e);
                }
                break;
            }
        }
        return deliveries;
    }
}
