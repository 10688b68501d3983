package dev.semel.spring.internal.kafka;

import dev.semel.internal.Causes;
import dev.semel.internal.Text;
import dev.semel.kafka.internal.MessageIds;
import dev.semel.kafka.internal.consumer.PartitionStall;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiPredicate;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.kafka.KafkaException;

/** The records that one consumer keeps trying. Used by its thread, except for {@link #describe}. */
final class FailingRecords {
    private static final Logger log = LoggerFactory.getLogger(ListenerGuard.class);
    private static final long WARNING_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(30);
    private static final int MAX_CAUSE_CHARS = 500;

    private record Failure(long offset, String cause) {}

    private final Map<TopicPartition, Failure> failures = new ConcurrentHashMap<>();
    private final Map<TopicPartition, Long> warnedAt = new HashMap<>();

    /** Records a failed try, and logs it unless its partition was logged recently. Returns true for a first try. */
    boolean add(TopicPartition partition, long offset, Throwable thrown) {
        Throwable cause = Causes.chain(thrown)
                .filter(link -> !(link instanceof KafkaException || link instanceof RecordMustWaitException))
                .findFirst()
                .orElse(thrown);
        Failure failure = new Failure(offset, Text.escape(Text.cut(cause.toString(), MAX_CAUSE_CHARS)));
        Failure before = failures.put(partition, failure);
        long now = System.nanoTime();
        warnedAt.values().removeIf(time -> now - time >= WARNING_INTERVAL_NANOS);
        if (warnedAt.putIfAbsent(partition, now) == null) {
            String name = PartitionStall.describeRecord(partition, offset);
            String advice = MessageIds.adviceIfReused(cause, "give the listener a key that differs for each part");
            log.warn("{} holds back its partition, and is tried again: {}{}", name, failure.cause(), advice, cause);
        }
        return before == null || before.offset() != offset;
    }

    void removeIf(BiPredicate<TopicPartition, Long> hasEnded) {
        failures.entrySet()
                .removeIf(
                        entry -> hasEnded.test(entry.getKey(), entry.getValue().offset()));
    }

    /** Returns a line for each partition, in a map that the caller may change. */
    Map<TopicPartition, String> describe() {
        Map<TopicPartition, String> lines = new HashMap<>();
        failures.forEach((partition, failure) ->
                lines.put(partition, partition + " at offset " + failure.offset() + ": " + failure.cause()));
        return lines;
    }
}
