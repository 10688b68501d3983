package dev.semel.internal.codec;

import dev.semel.Codec;

/** An exception that an operation declares to be a final answer, and the name under which it is stored. */
public record Rejection<E extends Throwable>(String name, Class<E> type, Codec<E> codec) {

    byte[] encode(Throwable thrown) throws Exception {
        return codec.encode(type.cast(thrown));
    }
}
