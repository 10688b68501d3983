package dev.semel.spring.internal.kafka;

import dev.semel.KeyReusedException;
import dev.semel.internal.Causes;
import dev.semel.internal.Text;
import dev.semel.kafka.internal.consumer.DecodingFailures;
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
    private static final long WARN_EVERY = TimeUnit.SECONDS.toNanos(30);
    private static final int MAX_CAUSE_CHARS = 500;

    private record Failure(long offset, String cause) {}

    private final Map<TopicPartition, Failure> failures = new ConcurrentHashMap<>();
    private final Map<TopicPartition, Long> warnedAt = new HashMap<>();

    /** Notes a failed try, and warns of it unless its partition was warned of lately. Says whether it is the first. */
    boolean add(TopicPartition partition, long offset, Throwable thrown) {
        Throwable cause = Causes.chain(thrown)
                .filter(link -> !(link instanceof KafkaException || link instanceof RecordMustWaitException))
                .findFirst()
                .orElse(thrown);
        Failure failure = new Failure(offset, Text.escape(Text.cut(cause.toString(), MAX_CAUSE_CHARS)));
        Failure before = failures.put(partition, failure);
        long now = System.nanoTime();
        warnedAt.values().removeIf(time -> now - time >= WARN_EVERY);
        if (warnedAt.putIfAbsent(partition, now) == null) {
            log.warn(
                    "The record at offset {} of {} holds back its partition, and is tried again: {}{}",
                    offset,
                    partition,
                    failure.cause(),
                    cause instanceof KeyReusedException
                            ? ". If it was split from a record whose ID it inherited, give the listener a key that"
                                    + " tells the parts apart"
                            : "",
                    cause);
        }
        return before == null || before.offset() != offset;
    }

    void removeIf(BiPredicate<TopicPartition, Long> isOver) {
        failures.entrySet()
                .removeIf(entry -> isOver.test(entry.getKey(), entry.getValue().offset()));
    }

    /** A line for each partition, in a map that the caller may change. */
    Map<TopicPartition, String> describe() {
        Map<TopicPartition, String> lines = new HashMap<>();
        failures.forEach((partition, failure) ->
                lines.put(partition, partition + " at offset " + failure.offset() + ": " + failure.cause()));
        return lines;
    }
}
