package dev.semel;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.codec.NoResult;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Converts a result to bytes for the store, and back for a replay. Semel stores null itself, so a codec never receives
 * null. A new release of your application must be able to read what the previous one wrote, for as long as records are
 * kept.
 *
 * <p>You can use any JSON mapper: {@code Codec.of(mapper::writeValueAsBytes, json -> mapper.readValue(json,
 * Receipt.class))}.
 */
public interface Codec<T extends @Nullable Object> {

    /** Returns the bytes to store. */
    byte[] encode(T value) throws Exception;

    /** Returns the value that {@code bytes} encode. */
    T decode(byte[] bytes) throws Exception;

    /** One direction of a codec. */
    @FunctionalInterface
    interface Conversion<A extends @Nullable Object, B extends @Nullable Object> {
        /** Converts a value. */
        B convert(A from) throws Exception;
    }

    /** Creates a codec from two functions. */
    static <T extends @Nullable Object> Codec<T> of(Conversion<T, byte[]> encoder, Conversion<byte[], T> decoder) {
        Objects.requireNonNull(encoder, "encoder");
        Objects.requireNonNull(decoder, "decoder");
        return new Codec<>() {
            @Override
            public byte[] encode(T value) throws Exception {
                return encoder.convert(value);
            }

            @Override
            public T decode(byte[] bytes) throws Exception {
                return decoder.convert(bytes);
            }
        };
    }

    /** Returns a codec that stores bytes unchanged. */
    static Codec<byte[]> bytes() {
        return of(bytes -> bytes, bytes -> bytes);
    }

    /**
     * Returns a codec that stores text in UTF-8. It fails on an unpaired surrogate, so that a replay never returns
     * different text.
     */
    static Codec<String> string() {
        return of(Codec::strictUtf8, bytes -> new String(bytes, UTF_8));
    }

    /** Returns a codec for work that has no result and returns null. */
    static Codec<@Nullable Void> none() {
        return NoResult.CODEC;
    }

    private static byte[] strictUtf8(String text) throws Exception {
        if (!hasSurrogate(text)) {
            return text.getBytes(UTF_8);
        }
        ByteBuffer encoded = UTF_8.newEncoder().encode(CharBuffer.wrap(text.toCharArray()));
        byte[] bytes = new byte[encoded.remaining()];
        encoded.get(bytes);
        return bytes;
    }

    private static boolean hasSurrogate(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                return true;
            }
        }
        return false;
    }
}
