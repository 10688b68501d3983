package dev.semel.spring.internal.kafka;

import dev.semel.kafka.internal.consumer.DecodingFailures;
import dev.semel.kafka.internal.consumer.OffsetGuard;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RecordDeserializationException;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.support.KafkaUtils;

/** The consumer of a guarded container, which polls through an {@link OffsetGuard}. Used by the container's thread. */
public final class GuardedConsumer implements Forwarding.Handler {
    private static final ThreadLocal<GuardedConsumer> CURRENT = new ThreadLocal<>();
    private static final Duration POSITION_TIMEOUT = Duration.ofMinutes(1);
    private static final long DESERIALIZATION_RETRY_MILLIS = 500;

    private final Consumer<?, ?> consumer;
    private final OffsetGuard<?, ?> guard;
    private final ListenerStalls stalls;
    private final FailingRecords failing = new FailingRecords();
    private final Supplier<List<String>> stallSource = this::describeStalls;

    GuardedConsumer(Consumer<?, ?> consumer, OffsetGuard<?, ?> guard, ListenerStalls stalls) {
        this.consumer = consumer;
        this.guard = guard;
        this.stalls = stalls;
        stalls.add(stallSource);
    }

    /** Returns whether this is the thread of a listener container that has no guard. */
    public static boolean isMissingOnThisThread() {
        return CURRENT.get() == null && KafkaUtils.getConsumerGroupId() != null;
    }

    /** Reports that the container on this thread will try the record again. */
    static void reportStall(ConsumerRecord<?, ?> record, Throwable failure) {
        GuardedConsumer current = CURRENT.get();
        if (current != null) {
            current.failing.add(new TopicPartition(record.topic(), record.partition()), record.offset(), failure);
        }
    }

    @Override
    @SuppressWarnings("unchecked") // The interface's signatures say so.
    public @Nullable Object handle(Method method, @Nullable Object[] arguments) throws Throwable {
        Object first = arguments.length == 0 ? null : arguments[0];
        switch (method.getName()) {
            case "poll" -> {
                return poll(first instanceof Long millis ? Duration.ofMillis(millis) : (Duration) nonNull(first));
            }
            case "position" -> {
                return guard.position(
                        (TopicPartition) nonNull(first),
                        arguments.length == 1 ? POSITION_TIMEOUT : (Duration) nonNull(arguments[1]));
            }
            case "commitSync", "commitAsync" -> {
                if (first instanceof Map<?, ?> offsets) {
                    guard.onCommit((Map<TopicPartition, OffsetAndMetadata>) offsets);
                } else {
                    // The positions of parked partitions are after records that are not done.
                    guard.stalls().forEach(stall -> guard.seek(stall.partition(), stall.offset()));
                }
            }
            case "seek" -> guard.onSeek((TopicPartition) nonNull(first));
            case "seekToBeginning", "seekToEnd" -> {
                Collection<TopicPartition> named = (Collection<TopicPartition>) nonNull(first);
                (named.isEmpty() ? consumer.assignment() : named).forEach(guard::onSeek);
            }
            case "close" -> {
                stalls.remove(stallSource);
                CURRENT.remove();
            }
            default -> {}
        }
        return Forwarding.call(consumer, method, arguments);
    }

    private static Object nonNull(@Nullable Object argument) {
        return Objects.requireNonNull(argument, "An argument of the consumer's method");
    }

    private ConsumerRecords<?, ?> poll(Duration timeout) throws InterruptedException {
        CURRENT.set(this);
        failing.removeIf(this::hasEnded);
        try {
            return guard.poll(timeout);
        } catch (RecordDeserializationException e) {
            if (!failing.add(e.topicPartition(), e.offset(), e)) {
                // The container would poll again at once.
                Thread.sleep(DESERIALIZATION_RETRY_MILLIS);
            }
            if (DecodingFailures.isOutage(e)) {
                return ConsumerRecords.empty();
            }
            throw e;
        }
    }

    /** A container either seeks back to a record that it will try again, or keeps it and pauses. */
    private boolean hasEnded(TopicPartition partition, long offset) {
        return !consumer.assignment().contains(partition)
                || (!consumer.paused().contains(partition)
                        && guard.knownPosition(partition).orElse(offset) > offset);
    }

    private List<String> describeStalls() {
        Map<TopicPartition, String> stalled = failing.describe();
        guard.stalls()
                .forEach(stall -> stalled.put(stall.partition(), stall.cause().getMessage()));
        return List.copyOf(stalled.values());
    }
}
