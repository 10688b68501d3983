package dev.semel.spring.internal.value;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The data of one value, one level deep, independent of how its class stores it. */
sealed interface ValueNode {

    record Bool(boolean value) implements ValueNode {}

    record Numeric(Number value) implements ValueNode {}

    /** Its type is the binary name of what the text stands for, or null if it is only text. */
    record Text(String value, @Nullable String type) implements ValueNode {}

    /** Its type is the name of what the bytes stand for, or null if they are only bytes. */
    record Bytes(ByteBuffer value, @Nullable String type) implements ValueNode {}

    record Items(Collection<?> values, boolean ordered) implements ValueNode {}

    record Entries(Map<?, ?> values) implements ValueNode {}

    /** The order of the members depends only on their names. */
    record Members(String type, List<Member> members) implements ValueNode {}

    /** The value only wraps another, which may be null. */
    record Wrapped(@Nullable Object value) implements ValueNode {}

    record Member(
            String name, DeclaredType declared, @Nullable Object value) {
        static Member untyped(String name, @Nullable Object value) {
            return new Member(name, DeclaredType.ANY, value);
        }
    }
}
