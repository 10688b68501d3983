package dev.semel.spring;

import dev.semel.Codec;
import java.lang.reflect.Type;
import org.springframework.core.ParameterizedTypeReference;

/**
 * Makes codecs from the application's JSON mapper, for steps, rejections and operations defined by hand. The starter
 * provides this bean. An application that defines its own decides how {@link Idempotent} results are stored.
 *
 * <p>The starter's codecs read each value back, and refuse to encode one that would differ.
 */
@FunctionalInterface
public interface JsonCodecs {

    /** Returns the codec for a type whose type arguments are all known. */
    Codec<Object> forType(Type type);

    /** Returns the codec for a class. */
    @SuppressWarnings("unchecked")
    default <T> Codec<T> of(Class<T> type) {
        return (Codec<T>) forType(type);
    }

    /** Returns the codec for a generic type, such as {@code List<Order>}. */
    @SuppressWarnings("unchecked")
    default <T> Codec<T> of(ParameterizedTypeReference<T> type) {
        return (Codec<T>) forType(type.getType());
    }
}
