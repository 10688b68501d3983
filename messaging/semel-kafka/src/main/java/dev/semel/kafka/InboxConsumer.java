package dev.semel.kafka;

import dev.semel.kafka.internal.ClientSettings;
import dev.semel.kafka.internal.consumer.AssignedPartitions;
import dev.semel.kafka.internal.consumer.ConsumerLoop;
import dev.semel.kafka.internal.consumer.DeadLetterProducer;
import dev.semel.kafka.internal.consumer.PartitionQueue;
import dev.semel.kafka.internal.consumer.RecordDecoder;
import dev.semel.kafka.internal.consumer.RetryPolicy;
import dev.semel.Inbox;
import dev.semel.kafka.internal.consumer.OffsetGuard;
import dev.semel.kafka.internal.consumer.StartPolicy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A Kafka consumer that feeds an {@link Inbox}, on a thread of its own, under either group protocol. It commits an
 * offset only after its record is done. Start several for more parallelism.
 *
 * <p>A record that fails is tried again after a pause, while its partition waits and the others go on. Once its
 * tries are used up it goes to the dead-letter topic or, if there is none, keeps its partition paused. A record that
 * waits for the store, for another worker or for a doubt to be resolved uses up no try.
 *
 * <p>A partition also stops where records were deleted unread, and at a record that is older than the inbox's memory.
 * It goes on only after {@link #skip}. Thread-safe.
 */
public final class InboxConsumer implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(InboxConsumer.class);

    private final Consumer<byte[], byte[]> consumer;
    private final @Nullable DeadLetterProducer deadLetters;
    private final AssignedPartitions assignment;
    private final ConsumerLoop<?, ?> loop;
    private final Thread thread;
    private final CompletableFuture<@Nullable Void> stopped = new CompletableFuture<>();

    private <K extends @Nullable Object, V extends @Nullable Object> InboxConsumer(Builder<K, V> builder) {
        String group = builder.inbox.group();
        List<String> topics = builder.topics;
        RetryPolicy retries = builder.retries;
        DeadLetterProducer letters = builder.deadLetterTopic == null
                ? null
                : new DeadLetterProducer(builder.deadLetterTopic, group, builder.settings);
        deadLetters = letters;
        consumer = new KafkaConsumer<>(builder.settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        assignment = new AssignedPartitions(
                consumer,
                new OffsetGuard<>(consumer, builder.start, builder.inbox::admits),
                id -> new PartitionQueue(id, retries, letters));
        loop = new ConsumerLoop<>(
                builder.inbox,
                new RecordDecoder<>(builder.keys, builder.values, builder.ids),
                assignment,
                timeBetweenPolls(builder.settings));
        thread = new Thread(() -> run(topics), "semel-consumer-" + group);
    }

    /**
     * Starts to configure a consumer in the inbox's group. It reads committed records only, commits offsets itself, and
     * starts a new group at the earliest offset unless {@code auto.offset.reset} is given.
     *
     * @param settings Kafka's consumer settings
     * @throws IllegalArgumentException if a setting would skip records, or handle aborted ones
     */
    public static <K extends @Nullable Object, V extends @Nullable Object> Builder<K, V> builder(
            Inbox<ConsumerRecord<K, V>> inbox, Map<String, ?> settings, Deserializer<K> keys, Deserializer<V> values) {
        return new Builder<>(inbox, settings, keys, values);
    }

    /** The records that are holding back a partition of this consumer. */
    public List<Stall> stalls() {
        return assignment.stalls();
    }

    /**
     * Lets a partition go on after the gap that this stall names, or without all the records that it now has which are
     * older than the inbox's memory. It does nothing if the stall is over or has another cause.
     */
    public void skip(Stall stall) {
        loop.skip(stall);
    }

    /** Gives each stalled record a fresh set of tries, starting now. */
    public void retry() {
        loop.retry();
    }

    /**
     * A stage that completes when the consumer has stopped. It fails if the consumer stopped by itself: the handler
     * threw an {@link Error}, or the broker refused the consumer.
     */
    public CompletionStage<@Nullable Void> stopped() {
        return stopped.minimalCompletionStage();
    }

    /** Waits for the running handler, commits the offsets of what is done, and leaves the group. */
    @Override
    public void close() {
        loop.stop();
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
            consumer.subscribe(topics, assignment);
            loop.run();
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

    /** Leaves most of the allowed interval to the transaction that is running when this time is up. */
    private static Duration timeBetweenPolls(Map<String, Object> settings) {
        Object allowed = settings.getOrDefault(ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG, 300_000);
        return Duration.ofMillis(Math.min(Long.parseLong(allowed.toString().strip()) / 4, 5_000));
    }

    /** Configures an {@link InboxConsumer}. Not thread-safe. */
    public static final class Builder<K extends @Nullable Object, V extends @Nullable Object> {
        private final Inbox<ConsumerRecord<K, V>> inbox;
        private final Map<String, Object> settings;
        private final StartPolicy start;
        private final Deserializer<K> keys;
        private final Deserializer<V> values;
        private List<String> topics = List.of();
        private IdSource<K, V> ids = IdSource.standard();
        private RetryPolicy retries = new RetryPolicy(10, Duration.ofMillis(200), Duration.ofSeconds(30));
        private @Nullable String deadLetterTopic;

        private Builder(
                Inbox<ConsumerRecord<K, V>> inbox,
                Map<String, ?> settings,
                Deserializer<K> keys,
                Deserializer<V> values) {
            this.inbox = inbox;
            this.settings = ClientSettings.ofConsumer(settings, inbox.group());
            this.start = new StartPolicy(settings.get(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG));
            this.keys = Objects.requireNonNull(keys, "keys");
            this.values = Objects.requireNonNull(values, "values");
        }

        /** The topics to read. */
        public Builder<K, V> topics(String... topics) {
            this.topics = List.of(topics);
            return this;
        }

        /** Where a record's ID is. The default is {@link IdSource#standard()}. A record without an ID fails. */
        public Builder<K, V> ids(IdSource<K, V> ids) {
            this.ids = Objects.requireNonNull(ids, "ids");
            return this;
        }

        /** How often a failing record is tried in all. The default is 10. The count starts again in a new owner. */
        public Builder<K, V> maxTries(int tries) {
            if (tries < 1) {
                throw new IllegalArgumentException("A record needs at least 1 try, not " + tries);
            }
            retries = new RetryPolicy(tries, retries.firstPause(), retries.longestPause());
            return this;
        }

        /** The pause after a record's first failure, which doubles up to the longest. The default is 200 ms to 30 s. */
        public Builder<K, V> backOff(Duration first, Duration longest) {
            if (first.isNegative() || first.compareTo(longest) > 0 || longest.compareTo(Duration.ofDays(1)) > 0) {
                throw new IllegalArgumentException(
                        "Pauses must grow, and lie between zero and a day. These go from " + first + " to " + longest);
            }
            retries = new RetryPolicy(retries.tries(), first, longest);
            return this;
        }

        /** Sends a record whose tries are used up to this topic and goes on, rather than pausing its partition. */
        public Builder<K, V> deadLetterTopic(String topic) {
            deadLetterTopic = Objects.requireNonNull(topic, "topic");
            return this;
        }

        /**
         * The consumer, running. Its thread keeps the JVM alive until it is closed.
         *
         * @throws IllegalStateException if there is no topic to read, or the dead-letter topic is among them
         */
        public InboxConsumer start() {
            if (topics.isEmpty() || topics.stream().anyMatch(String::isBlank)) {
                throw new IllegalStateException("Name the topics to read");
            }
            if (deadLetterTopic != null && topics.contains(deadLetterTopic)) {
                throw new IllegalStateException("The consumer reads its own dead-letter topic, " + deadLetterTopic
                        + ", so a failing record would go round for ever");
            }
            InboxConsumer consumer = new InboxConsumer(this);
            consumer.thread.start();
            return consumer;
        }
    }
}
