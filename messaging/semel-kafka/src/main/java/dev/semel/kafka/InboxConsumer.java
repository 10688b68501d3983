package dev.semel.kafka;

import dev.semel.Inbox;
import dev.semel.kafka.internal.ClientSettings;
import dev.semel.kafka.internal.consumer.ConsumerLoop;
import dev.semel.kafka.internal.consumer.RecordDecoder;
import dev.semel.kafka.internal.consumer.RetryPolicy;
import dev.semel.kafka.internal.consumer.StartPolicy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * A Kafka consumer that feeds an {@link Inbox}, on its own thread, under either group protocol. It commits an
 * offset only after its record is done. Start several for more parallelism.
 *
 * <p>A record that fails is tried again after a pause, while its partition waits and the others continue. When it has
 * no tries left, it goes to the dead-letter topic or, if there is none, keeps its partition paused. A record that
 * waits for the store, for another worker or for a doubt to be resolved uses no try.
 *
 * <p>A partition also stops where unread records were deleted, and at a record so old that the inbox may have forgotten
 * it. It continues only after {@link #skip}. Thread-safe.
 */
public final class InboxConsumer implements AutoCloseable {
    private final ConsumerLoop<?, ?> loop;

    private InboxConsumer(ConsumerLoop<?, ?> loop) {
        this.loop = loop;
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

    /** Returns the records and gaps that are holding back a partition of this consumer. */
    public List<Stall> stalls() {
        return loop.stalls().stream().map(Stall::new).toList();
    }

    /**
     * Lets a stalled partition continue. For a gap, it continues after the gap. For an old record, it skips every
     * record that the partition has now and that the inbox may have forgotten. This does nothing if the stall has ended
     * or has another cause.
     */
    public void skip(Stall stall) {
        loop.requestSkip(stall.partition(), stall.offset());
    }

    /** Retries each stalled record now, and starts its count of tries again. */
    public void retry() {
        loop.requestRetry();
    }

    /**
     * Returns a stage that completes when the consumer has stopped. It fails if the consumer stopped by itself: the
     * handler threw an {@link Error}, or the broker refused the consumer.
     */
    public CompletionStage<@Nullable Void> stopped() {
        return loop.stopped();
    }

    /** Waits for the running handler, commits the offsets of the records that are done, and leaves the group. */
    @Override
    public void close() {
        loop.close();
    }

    /** Configures an {@link InboxConsumer}. Not thread-safe. */
    public static final class Builder<K extends @Nullable Object, V extends @Nullable Object> {
        private final Inbox<ConsumerRecord<K, V>> inbox;
        private final Map<String, Object> settings;
        private final StartPolicy startPolicy;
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
            this.settings = ClientSettings.forConsumer(settings, inbox.group());
            this.startPolicy = new StartPolicy(settings.get(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG));
            this.keys = Objects.requireNonNull(keys, "keys");
            this.values = Objects.requireNonNull(values, "values");
        }

        /** Sets the topics to read. */
        public Builder<K, V> topics(String... topics) {
            this.topics = List.of(topics);
            return this;
        }

        /** Sets how to find a record's ID. The default is {@link IdSource#standard()}. A record without one fails. */
        public Builder<K, V> ids(IdSource<K, V> ids) {
            this.ids = Objects.requireNonNull(ids, "ids");
            return this;
        }

        /** Sets how often a failing record is tried in total. The default is 10. A rebalance resets the count. */
        public Builder<K, V> maxTries(int tries) {
            if (tries < 1) {
                throw new IllegalArgumentException("A record needs at least 1 try, not " + tries);
            }
            retries = new RetryPolicy(tries, retries.firstPause(), retries.maxPause());
            return this;
        }

        /** Sets the pause after a first failure. It doubles up to {@code max}. The default is 200 ms to 30 s. */
        public Builder<K, V> backOff(Duration first, Duration max) {
            if (first.isNegative() || first.compareTo(max) > 0 || max.compareTo(Duration.ofDays(1)) > 0) {
                throw new IllegalArgumentException(
                        "The pauses must be from zero to a day, the shorter one first, not " + first + " and " + max);
            }
            retries = new RetryPolicy(retries.maxTries(), first, max);
            return this;
        }

        /** Sends a record that has no tries left to this topic. By default such a record pauses its partition. */
        public Builder<K, V> deadLetterTopic(String topic) {
            deadLetterTopic = Objects.requireNonNull(topic, "topic");
            return this;
        }

        /**
         * Starts the consumer. Its thread keeps the JVM alive until it is closed.
         *
         * @throws IllegalStateException if there is no topic to read, or the dead-letter topic is among them
         */
        public InboxConsumer start() {
            if (topics.isEmpty() || topics.stream().anyMatch(String::isBlank)) {
                throw new IllegalStateException("A topic is missing or blank. Name the topics to read");
            }
            if (deadLetterTopic != null && topics.contains(deadLetterTopic)) {
                throw new IllegalStateException("The consumer reads its own dead-letter topic, " + deadLetterTopic
                        + ", so a failing record would be read again for ever. Use another topic");
            }
            var decoder = new RecordDecoder<>(keys, values, ids);
            var loop = new ConsumerLoop<>(inbox, topics, settings, startPolicy, decoder, retries, deadLetterTopic);
            loop.start();
            return new InboxConsumer(loop);
        }
    }
}
