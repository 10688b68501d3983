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
    private static final ThreadLocal<GuardedConsumer> POLLING = new ThreadLocal<>();
    private static final Duration POSITION_TIMEOUT = Duration.ofMinutes(1);
    private static final long UNREADABLE_PAUSE_MILLIS = 500;

    private final Consumer<?, ?> consumer;
    private final OffsetGuard<?, ?> guard;
    private final ListenerStalls stalls;
    private final FailingRecords failing = new FailingRecords();
    private final Supplier<List<String>> source = this::describeStalls;

    GuardedConsumer(Consumer<?, ?> consumer, OffsetGuard<?, ?> guard, ListenerStalls stalls) {
        this.consumer = consumer;
        this.guard = guard;
        this.stalls = stalls;
        stalls.add(source);
    }

    /** Whether this is the thread of a listener container that has no guard. */
    public static boolean isMissingOnThisThread() {
        return POLLING.get() == null && KafkaUtils.getConsumerGroupId() != null;
    }

    /** The container on this thread will try the record again. */
    static void reportStall(ConsumerRecord<?, ?> record, Throwable failure) {
        GuardedConsumer polling = POLLING.get();
        if (polling != null) {
            polling.failing.add(new TopicPartition(record.topic(), record.partition()), record.offset(), failure);
        }
    }

    @Override
    @SuppressWarnings("unchecked") // The interface's signatures say so.
    public @Nullable Object answer(Method method, @Nullable Object[] arguments) throws Throwable {
        Object first = arguments.length == 0 ? null : arguments[0];
        switch (method.getName()) {
            case "poll" -> {
                return poll(first instanceof Long millis ? Duration.ofMillis(millis) : (Duration) given(first));
            }
            case "position" -> {
                return guard.position(
                        (TopicPartition) given(first),
                        arguments.length == 1 ? POSITION_TIMEOUT : (Duration) given(arguments[1]));
            }
            case "commitSync", "commitAsync" -> {
                if (first instanceof Map<?, ?> offsets) {
                    guard.committing((Map<TopicPartition, OffsetAndMetadata>) offsets);
                } else {
                    // The positions of parked partitions lie beyond records that are not done.
                    guard.holds().forEach(hold -> guard.seek(hold.partition(), hold.offset()));
                }
            }
            case "seek" -> guard.seeking((TopicPartition) given(first));
            case "seekToBeginning", "seekToEnd" -> {
                Collection<TopicPartition> named = (Collection<TopicPartition>) given(first);
                (named.isEmpty() ? consumer.assignment() : named).forEach(guard::seeking);
            }
            case "close" -> {
                stalls.remove(source);
                POLLING.remove();
            }
            default -> {}
        }
        return Forwarding.call(consumer, method, arguments);
    }

    private static Object given(@Nullable Object argument) {
        return Objects.requireNonNull(argument, "An argument of the consumer's method");
    }

    private ConsumerRecords<?, ?> poll(Duration timeout) throws InterruptedException {
        POLLING.set(this);
        failing.removeIf(this::isOver);
        try {
            return guard.poll(timeout);
        } catch (RecordDeserializationException e) {
            if (!failing.add(e.topicPartition(), e.offset(), e)) {
                // The container would poll again at once.
                Thread.sleep(UNREADABLE_PAUSE_MILLIS);
            }
            if (DecodingFailures.isOutage(e)) {
                return ConsumerRecords.empty();
            }
            throw e;
        }
    }

    /** A container either seeks back to a record that it will try again, or keeps it and pauses. */
    private boolean isOver(TopicPartition partition, long offset) {
        return !consumer.assignment().contains(partition)
                || (!consumer.paused().contains(partition)
                        && guard.knownPosition(partition).orElse(offset) > offset);
    }

    private List<String> describeStalls() {
        Map<TopicPartition, String> stalled = failing.describe();
        guard.holds().forEach(hold -> stalled.put(hold.partition(), hold.cause().getMessage()));
        return List.copyOf(stalled.values());
    }
}
