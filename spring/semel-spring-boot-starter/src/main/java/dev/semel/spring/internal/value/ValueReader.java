package dev.semel.spring.internal.value;

import dev.semel.spring.internal.value.ValueNode.Member;
import java.nio.ByteBuffer;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.springframework.util.CollectionUtils;

/** Reads any value as a {@link ValueNode}. A library's classes are loaded only for a value of one of its types. */
final class ValueReader {
    static final String READ_ONCE = " without using it up";

    private ValueReader() {}

    /** @throws IncomparableException if it is not data */
    static ValueNode of(Object value) {
        Class<?> type = value.getClass();
        ValueKind kind = ValueKind.of(type);
        return switch (kind) {
            case TEXT -> new ValueNode.Text(value.toString(), null);
            case BOOLEAN -> new ValueNode.Bool((Boolean) value);
            case NUMBER -> new ValueNode.Numeric((Number) value);
            case ENUM -> constant((Enum<?>) value);
            case BYTES -> new ValueNode.Bytes(ByteBuffer.wrap((byte[]) value), null);
            case BUFFER -> new ValueNode.Bytes(((ByteBuffer) value).duplicate(), null);
            case DATE -> new ValueNode.Text(instantOf((Date) value).toString(), kind.listedNameOf(type));
            case CALENDAR -> new ValueNode.Text(((Calendar) value).toInstant().toString(), kind.listedNameOf(type));
            case AS_STRING -> new ValueNode.Text(value.toString(), kind.listedNameOf(type));
            case TIME -> new ValueNode.Text(value.toString(), type.getName());
            case OPTIONAL -> new ValueNode.Wrapped(((Optional<?>) value).orElse(null));
            case ARRAY -> new ValueNode.Items(itemsOf(value), true);
            case CONTAINER -> container(value);
            case OWN_CONTAINER -> ownContainer(value);
            case ENTRY -> entry((Map.Entry<?, ?>) value);
            case OBJECT ->
                new ValueNode.Members(type.getName(), ComparedFields.of(type).read(value));
            case JSON_TREE -> new ValueNode.Wrapped(JsonTrees.read(value));
            case MULTIPART_FILE -> WebValues.nodeOfMultipartFile(value);
            case PART -> WebValues.nodeOfPart(value);
            case HTTP_ENTITY -> WebValues.nodeOfEntity(value);
            case HTTP_HEADERS -> new ValueNode.Wrapped(WebValues.stableHeadersOf(value));
            case RESOURCE -> FileValues.nodeOf(value);
            case MESSAGE -> MessagingValues.nodeOfMessage(value);
            case KAFKA_BYTES -> MessagingValues.nodeOfBytes(value);
            case KAFKA_RECORD -> new ValueNode.Items(MessagingValues.keyAndValueOf(value), true);
            case PROTOBUF -> ProtobufValues.nodeOf(value);
            case AVRO -> AvroValues.nodeOf(value);
            case READ_ONCE -> throw IncomparableException.of(type, READ_ONCE);
            case NOT_DATA -> throw IncomparableException.of(type, " by value");
        };
    }

    private static ValueNode constant(Enum<?> constant) {
        return new ValueNode.Text(constant.name(), constant.getDeclaringClass().getName());
    }

    @SuppressWarnings("JavaUtilDate") // java.sql.Date refuses toInstant().
    private static Instant instantOf(Date date) {
        return date instanceof Timestamp ? date.toInstant() : Instant.ofEpochMilli(date.getTime());
    }

    /** Reflection takes a native call for each element, so the arrays that are often large are read directly. */
    private static List<?> itemsOf(Object array) {
        if (array instanceof int[] ints) {
            return Arrays.stream(ints).boxed().toList();
        }
        if (array instanceof long[] longs) {
            return Arrays.stream(longs).boxed().toList();
        }
        if (array instanceof double[] doubles) {
            return Arrays.stream(doubles).boxed().toList();
        }
        if (array instanceof float[] floats) {
            return IntStream.range(0, floats.length).mapToObj(i -> floats[i]).toList();
        }
        return CollectionUtils.arrayToList(array);
    }

    private static ValueNode container(Object value) {
        return value instanceof Map<?, ?> map
                ? new ValueNode.Entries(map)
                : new ValueNode.Items((Collection<?>) value, !(value instanceof Set<?>));
    }

    private static ValueNode ownContainer(Object value) {
        Class<?> type = value.getClass();
        List<Member> members = new ArrayList<>(ComparedFields.of(type).read(value));
        if (members.isEmpty() && type.isAnonymousClass()) {
            return container(value);
        }
        members.add(Member.untyped("[]", elementsOf(value)));
        return new ValueNode.Members(type.getName(), members);
    }

    private static Object elementsOf(Object container) {
        if (container instanceof Map<?, ?> map) {
            return Collections.unmodifiableMap(map);
        }
        return container instanceof Set<?> set
                ? Collections.unmodifiableSet(set)
                : Collections.unmodifiableCollection((Collection<?>) container);
    }

    private static ValueNode entry(Map.Entry<?, ?> entry) {
        return new ValueNode.Members(
                Map.Entry.class.getName(),
                List.of(Member.untyped("key", entry.getKey()), Member.untyped("value", entry.getValue())));
    }
}
