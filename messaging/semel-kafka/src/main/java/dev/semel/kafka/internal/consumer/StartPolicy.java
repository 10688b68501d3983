package dev.semel.kafka.internal.consumer;

import java.time.DateTimeException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.NoOffsetForPartitionException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Where to start a partition that the group has never read: the user's {@code auto.offset.reset}. The client must not
 * have that setting, because it would also apply it silently to a partition whose unread records were deleted.
 */
public final class StartPolicy {
    private static final String BY_DURATION = "by_duration:";

    private final String name;
    private final @Nullable Duration lookBack;

    /**
     * Parses the setting. Null means {@code earliest}.
     *
     * @throws IllegalArgumentException if Kafka has no such policy
     */
    public StartPolicy(@Nullable Object setting) {
        name = setting == null ? "earliest" : setting.toString().strip().toLowerCase(Locale.ROOT);
        lookBack = name.startsWith(BY_DURATION) ? parse(name.substring(BY_DURATION.length())) : null;
        if (lookBack == null && !Set.of("earliest", "latest", "none").contains(name)) {
            throw new IllegalArgumentException("auto.offset.reset is " + setting
                    + ". Make it earliest, latest, none, or a duration as in by_duration:PT1H");
        }
    }

    private static @Nullable Duration parse(String text) {
        try {
            Duration duration = Duration.parse(text);
            return duration.isNegative() ? null : duration;
        } catch (DateTimeException e) {
            return null;
        }
    }

    Map<TopicPartition, Long> offsets(Consumer<?, ?> consumer, Set<TopicPartition> partitions, Duration timeout) {
        if (name.equals("none")) {
            throw new NoOffsetForPartitionException(partitions);
        }
        if (name.equals("earliest")) {
            return consumer.beginningOffsets(partitions, timeout);
        }
        Map<TopicPartition, Long> offsets = new HashMap<>(consumer.endOffsets(partitions, timeout));
        if (lookBack != null) {
            long since = Math.max(0, System.currentTimeMillis() - lookBack.toMillis());
            Map<TopicPartition, Long> times = new HashMap<>();
            partitions.forEach(partition -> times.put(partition, since));
            consumer.offsetsForTimes(times, timeout).forEach((partition, first) -> {
                if (first != null) {
                    offsets.put(partition, first.offset());
                }
            });
        }
        return offsets;
    }
}
