package dev.semel.testing.http;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.zip.GZIPOutputStream;

/** Compresses a test's bodies. */
public final class Gzip {
    private static final int TIME_OFFSET = 4;

    private Gzip() {}

    /** Returns the text in UTF-8, compressed, with this second as the time in the header. */
    public static byte[] of(String text, int second) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream gzip = new GZIPOutputStream(bytes)) {
            gzip.write(text.getBytes(StandardCharsets.UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        byte[] packed = bytes.toByteArray();
        packed[TIME_OFFSET] = (byte) second;
        return packed;
    }
}
