package dev.semel.spring.internal.result;

import dev.semel.Codec;
import dev.semel.spring.JsonCodecs;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.Optional;

/** Makes codecs from the application's JSON mapper, and finds the types that the mapper cannot read. */
public interface MapperCodecs extends JsonCodecs {

    /**
     * Returns a codec that does not check whether anything is lost.
     *
     * @param asSent whether to write the same JSON as a response. If false, the mapper's settings that lose time
     *     offsets or empty values are overridden.
     */
    Codec<Object> unchecked(Type type, boolean asSent);

    /** Returns a class, in this type or in its properties, that the mapper cannot construct. */
    Optional<Class<?>> unreadablePartOf(Type type);

    /** Returns a codec that refuses a value that would read back differently, unless the value is an exception. */
    @Override
    default Codec<Object> forType(Type type) {
        Codec<Object> codec = unchecked(type, false);
        return Codec.of(
                value -> {
                    byte[] bytes = codec.encode(value);
                    Optional<String> problem = value instanceof Throwable
                            ? Optional.empty()
                            : RoundTripCheck.findProblem(codec, value, bytes);
                    if (problem.isPresent()) {
                        throw new IOException("A " + type.getTypeName() + " is not stored, because " + problem.get());
                    }
                    return bytes;
                },
                codec::decode);
    }
}
