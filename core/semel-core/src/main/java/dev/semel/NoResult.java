package dev.semel;

import org.jspecify.annotations.Nullable;

/** The codec of work that has no result. */
enum NoResult implements Codec<@Nullable Void> {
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
