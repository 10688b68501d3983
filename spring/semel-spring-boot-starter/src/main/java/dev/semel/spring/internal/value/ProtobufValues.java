package dev.semel.spring.internal.value;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Message;
import com.google.protobuf.MessageLite;
import dev.semel.spring.internal.Libraries;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Compares protobuf messages by their wire form, with each map in one order. That is the same for a generated class and
 * a {@code DynamicMessage}, and before and after a deploy makes an unknown field known.
 */
final class ProtobufValues {

    private ProtobufValues() {}

    static ValueNode nodeOf(Object value) {
        if (value instanceof ByteString bytes) {
            return new ValueNode.Bytes(bytes.asReadOnlyByteBuffer(), null);
        }
        MessageLite message =
                value instanceof MessageLite.Builder builder ? builder.buildPartial() : (MessageLite) value;
        return Libraries.FULL_PROTOBUF && Described.covers(message) ? Described.nodeOf(message) : nodeOfLite(message);
    }

    private static ValueNode nodeOfLite(MessageLite message) {
        byte[] wire = new byte[message.getSerializedSize()];
        CodedOutputStream out = CodedOutputStream.newInstance(wire);
        out.useDeterministicSerialization();
        try {
            message.writeTo(out);
        } catch (IOException e) {
            throw new UncheckedIOException("A protobuf message is larger than it says", e);
        }
        return new ValueNode.Bytes(ByteBuffer.wrap(wire), message.getClass().getName());
    }

    /** In a class of its own, because the lite runtime has no descriptors. */
    private static final class Described {
        static boolean covers(Object message) {
            return message instanceof Message;
        }

        static ValueNode nodeOf(Object value) {
            Message message = (Message) value;
            return new ValueNode.Bytes(
                    ByteBuffer.wrap(sorted(message, 0).toByteArray()),
                    message.getDescriptorForType().getFullName());
        }

        private static DynamicMessage sorted(Message message, int depth) {
            if (depth > Traversal.MAX_DEPTH) {
                throw Traversal.tooDeep();
            }
            DynamicMessage.Builder copy = DynamicMessage.newBuilder(message.getDescriptorForType());
            message.getAllFields().forEach((field, value) -> {
                if (field.getJavaType() != FieldDescriptor.JavaType.MESSAGE) {
                    if (isWritten(field, value)) {
                        copy.setField(field, value);
                    }
                } else if (field.isRepeated()) {
                    for (Object element : field.isMapField() ? byKey((List<?>) value) : (List<?>) value) {
                        copy.addRepeatedField(field, sorted((Message) element, depth + 1));
                    }
                } else {
                    copy.setField(field, sorted((Message) value, depth + 1));
                }
            });
            return copy.setUnknownFields(message.getUnknownFields()).buildPartial();
        }

        /** A map entry's key or value is the same whether a default is written or left out. */
        private static boolean isWritten(FieldDescriptor field, Object value) {
            return !field.getContainingType().getOptions().getMapEntry() || !value.equals(field.getDefaultValue());
        }

        /** Of two entries with one key, the last is the one that a reader keeps. */
        private static Iterable<?> byKey(List<?> entries) {
            Map<String, Object> sorted = new TreeMap<>();
            for (Object element : entries) {
                Message entry = (Message) element;
                sorted.put(
                        entry.getField(entry.getDescriptorForType().findFieldByNumber(1))
                                .toString(),
                        entry);
            }
            return sorted.values();
        }
    }
}
