package dev.semel.internal.codec;

import dev.semel.Codec;
import org.jspecify.annotations.Nullable;

/** The codec of work that has no result. */
public enum NoResult implements Codec<@Nullable Void> {
    CODEC;

    @Override
    public byte[] encode(@Nullable Void value) {
        return new byte[0];
    }

    @Override
    @SuppressWarnings("NullAway") // The type argument allows null, which the checker does not follow.
    public @Nullable Void decode(byte[] bytes) {
        return null;
    }
}
