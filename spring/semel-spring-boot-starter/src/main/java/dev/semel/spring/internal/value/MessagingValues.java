package dev.semel.spring.internal.value;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;
import org.springframework.messaging.Message;

/** The content of messages, without the headers and offsets that differ between their copies. */
public final class MessagingValues {
    private MessagingValues() {}

    /** Returns the compared parts of a {@code ConsumerRecord}. */
    public static List<?> keyAndValueOf(@Nullable Object value) {
        ConsumerRecord<?, ?> record = (ConsumerRecord<?, ?>) Objects.requireNonNull(value);
        return Arrays.asList(record.key(), record.value());
    }

    static ValueNode nodeOfMessage(Object message) {
        return new ValueNode.Wrapped(((Message<?>) message).getPayload());
    }

    static ValueNode nodeOfBytes(Object bytes) {
        return new ValueNode.Wrapped(((Bytes) bytes).get());
    }
}
