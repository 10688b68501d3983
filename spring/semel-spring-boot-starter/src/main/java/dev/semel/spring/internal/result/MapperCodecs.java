package dev.semel.spring.internal.result;

import dev.semel.Codec;
import dev.semel.spring.JsonCodecs;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.Optional;

/** The codecs of the application's JSON mapper, which can also say what it could not read. */
public interface MapperCodecs extends JsonCodecs {

    /**
     * Writes and reads without looking whether anything is lost.
     *
     * @param asSent whether to write what a response would have. Otherwise the mapper's settings that lose offsets or
     *     empty values are overruled.
     */
    Codec<Object> unchecked(Type type, boolean asSent);

    /** A class, in this type or in its properties, of which the mapper can make no instance. */
    Optional<Class<?>> unreadablePartOf(Type type);

    /** It refuses to encode a value that would read back differently. An exception's stack trace is bound to. */
    @Override
    default Codec<Object> forType(Type type) {
        Codec<Object> codec = unchecked(type, false);
        return Codec.of(
                value -> {
                    byte[] bytes = codec.encode(value);
                    Optional<String> fault =
                            value instanceof Throwable ? Optional.empty() : RoundTripCheck.fault(codec, value, bytes);
                    if (fault.isPresent()) {
                        throw new IOException("A " + type.getTypeName() + " is not stored, because " + fault.get());
                    }
                    return bytes;
                },
                codec::decode);
    }
}
