package dev.semel;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.codec.NoResult;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Turns a result into bytes for the store, and back for a replay. Semel stores null by itself, so a codec never sees
 * one. What one release of an application writes, the next must read for as long as records are kept.
 *
 * <p>Any JSON mapper fits: {@code Codec.of(mapper::writeValueAsBytes, json -> mapper.readValue(json, Receipt.class))}.
 */
public interface Codec<T extends @Nullable Object> {

    /** The bytes to store. */
    byte[] encode(T value) throws Exception;

    /** The value that {@code bytes} were made from. */
    T decode(byte[] bytes) throws Exception;

    /** One direction of a codec. */
    @FunctionalInterface
    interface Conversion<A extends @Nullable Object, B extends @Nullable Object> {
        /** Converts a value. */
        B convert(A from) throws Exception;
    }

    /** A codec made of two functions. */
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

    /** Stores bytes as they are. */
    static Codec<byte[]> bytes() {
        return of(bytes -> bytes, bytes -> bytes);
    }

    /** Stores text in UTF-8. Half a surrogate pair cannot be encoded, rather than being replayed as something else. */
    static Codec<String> string() {
        return of(Codec::strictUtf8, bytes -> new String(bytes, UTF_8));
    }

    /** For work that has no result, and returns null. */
    static Codec<@Nullable Void> none() {
        return NoResult.CODEC;
    }

    private static byte[] strictUtf8(String text) throws Exception {
        ByteBuffer encoded = UTF_8.newEncoder().encode(CharBuffer.wrap(text.toCharArray()));
        byte[] bytes = new byte[encoded.remaining()];
        encoded.get(bytes);
        return bytes;
    }
}
