package dev.semel.spring.internal.value;

import dev.semel.spring.internal.value.Content.Member;
import java.nio.ByteBuffer;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.springframework.util.CollectionUtils;

/** Finds the {@link Content} of any value. Each library is reached only for a value of one of its types. */
final class Contents {
    static final String READ_ONCE = " without using it up";

    private Contents() {}

    /** @throws IncomparableException if it is not data */
    static Content of(Object value) {
        Class<?> type = value.getClass();
        Kind kind = Kind.of(type);
        return switch (kind) {
            case TEXT -> new Content.Text(value.toString(), null);
            case FLAG -> new Content.Flag((Boolean) value);
            case NUMBER -> new Content.Numeric((Number) value);
            case CONSTANT -> constant((Enum<?>) value);
            case BYTES -> new Content.Bytes(ByteBuffer.wrap((byte[]) value), null);
            case BUFFER -> new Content.Bytes(((ByteBuffer) value).duplicate(), null);
            case DATE -> new Content.Text(instantOf((Date) value).toString(), kind.listedNameOf(type));
            case CALENDAR -> new Content.Text(((Calendar) value).toInstant().toString(), kind.listedNameOf(type));
            case PRINTED -> new Content.Text(value.toString(), kind.listedNameOf(type));
            case TIME -> new Content.Text(value.toString(), type.getName());
            case OPTIONAL -> new Content.Wrapped(((Optional<?>) value).orElse(null));
            case ARRAY -> new Content.Items(CollectionUtils.arrayToList(value), true);
            case CONTAINER -> container(value);
            case OWN_CONTAINER -> ownContainer(value);
            case ENTRY -> entry((Map.Entry<?, ?>) value);
            case OBJECT -> new Content.Members(type.getName(), Fields.of(type).read(value));
            case JSON_TREE -> JsonTrees.contentOf(value);
            case MULTIPART_FILE -> WebValues.contentOfMultipartFile(value);
            case PART -> WebValues.contentOfPart(value);
            case HTTP_ENTITY -> WebValues.contentOfEntity(value);
            case HTTP_HEADERS -> new Content.Wrapped(WebValues.lastingHeadersOf(value));
            case RESOURCE -> Resources.contentOf(value);
            case MESSAGE -> MessagingValues.contentOfMessage(value);
            case KAFKA_BYTES -> MessagingValues.contentOfBytes(value);
            case KAFKA_RECORD -> new Content.Items(MessagingValues.keyAndValueOf(value), true);
            case PROTOBUF -> ProtobufValues.contentOf(value);
            case AVRO -> AvroValues.contentOf(value);
            case READ_ONCE -> throw IncomparableException.of(type, READ_ONCE);
            case NOT_DATA -> throw IncomparableException.of(type, " by value");
        };
    }

    private static Content constant(Enum<?> constant) {
        return new Content.Text(constant.name(), constant.getDeclaringClass().getName());
    }

    @SuppressWarnings("JavaUtilDate") // java.sql.Date refuses toInstant().
    private static Instant instantOf(Date date) {
        return date instanceof Timestamp ? date.toInstant() : Instant.ofEpochMilli(date.getTime());
    }

    private static Content container(Object value) {
        return value instanceof Map<?, ?> map
                ? new Content.Entries(map)
                : new Content.Items((Collection<?>) value, !(value instanceof Set<?>));
    }

    private static Content ownContainer(Object value) {
        Class<?> type = value.getClass();
        List<Member> members = new ArrayList<>(Fields.of(type).read(value));
        if (members.isEmpty() && type.isAnonymousClass()) {
            return container(value);
        }
        members.add(Member.untyped("[]", elementsOf(value)));
        return new Content.Members(type.getName(), members);
    }

    private static Object elementsOf(Object container) {
        if (container instanceof Map<?, ?> map) {
            return Collections.unmodifiableMap(map);
        }
        return container instanceof Set<?> set
                ? Collections.unmodifiableSet(set)
                : Collections.unmodifiableCollection((Collection<?>) container);
    }

    private static Content entry(Map.Entry<?, ?> entry) {
        return new Content.Members(
                Map.Entry.class.getName(),
                List.of(Member.untyped("key", entry.getKey()), Member.untyped("value", entry.getValue())));
    }
}
