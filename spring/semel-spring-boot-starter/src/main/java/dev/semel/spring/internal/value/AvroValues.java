package dev.semel.spring.internal.value;

import dev.semel.spring.internal.value.ValueNode.Member;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericContainer;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.IndexedRecord;
import org.springframework.core.ResolvableType;

/** Compares Avro's generic and generated values by their data and their schema's name, not by the schema object. */
final class AvroValues {
    /** The types whose zero or empty value leaves a field unset, as in a Java class. */
    private static final Map<Schema.Type, DeclaredType> DECLARED = new EnumMap<>(Schema.Type.class);

    static {
        Map.of(
                        Schema.Type.BOOLEAN, boolean.class,
                        Schema.Type.INT, int.class,
                        Schema.Type.LONG, long.class,
                        Schema.Type.FLOAT, float.class,
                        Schema.Type.DOUBLE, double.class,
                        Schema.Type.ARRAY, List.class,
                        Schema.Type.MAP, Map.class)
                .forEach((avro, java) -> DECLARED.put(avro, DeclaredType.of(ResolvableType.forClass(java))));
    }

    private AvroValues() {}

    static ValueNode nodeOf(Object value) {
        Schema schema = ((GenericContainer) value).getSchema();
        if (value instanceof IndexedRecord record) {
            List<Member> members = schema.getFields().stream()
                    .sorted(Comparator.comparing(Schema.Field::name))
                    .map(field -> new Member(
                            field.name(),
                            DECLARED.getOrDefault(field.schema().getType(), DeclaredType.ANY),
                            record.get(field.pos())))
                    .toList();
            return new ValueNode.Members(schema.getFullName(), members);
        }
        return value instanceof GenericFixed fixed
                ? new ValueNode.Bytes(ByteBuffer.wrap(fixed.bytes()), schema.getFullName())
                : new ValueNode.Text(value.toString(), schema.getFullName());
    }
}
