package dev.semel.http.internal.message;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipException;

/** The content of a compressed body. It is decompressed as it is read, and never buffered. Not thread-safe. */
public final class DecompressedBody implements ByteSource, AutoCloseable {
    public static final String GZIP = "gzip";
    public static final String DEFLATE = "deflate";
    public static final String IDENTITY = "identity";

    private static final int BUFFER_BYTES = 8 * 1024;

    private final Body packed;
    private final String coding;
    private final List<InputStream> opened = new ArrayList<>();
    private long size;

    private DecompressedBody(Body packed, String coding) {
        this.packed = packed;
        this.coding = coding;
    }

    /** Returns the normalized {@code Content-Encoding}, or the empty string if the body is not compressed. */
    public static String codingOf(Headers headers) {
        if (headers.first("Content-Encoding") == null) {
            return "";
        }
        String coding = normalizeCoding(String.join(",", headers.all("Content-Encoding")));
        return coding.equals(IDENTITY) ? "" : coding;
    }

    public static String normalizeCoding(String coding) {
        String name = coding.replace(" ", "").toLowerCase(Locale.ROOT);
        return name.equals("x-gzip") ? GZIP : name;
    }

    /** Returns empty if the coding is neither gzip nor deflate, or the content is damaged or over the limit. */
    public static Optional<DecompressedBody> of(Body packed, String coding, long maxBytes) {
        if (!coding.equals(GZIP) && !coding.equals(DEFLATE)) {
            return Optional.empty();
        }
        try (DecompressedBody content = new DecompressedBody(packed, coding)) {
            InputStream bytes = content.open();
            byte[] buffer = new byte[BUFFER_BYTES];
            for (int count; content.size <= maxBytes && (count = bytes.read(buffer)) >= 0; ) {
                content.size += count;
            }
            return content.size <= maxBytes ? Optional.of(content) : Optional.empty();
        } catch (IOException damaged) {
            return Optional.empty();
        }
    }

    @Override
    public InputStream open() throws IOException {
        InputStream bytes =
                coding.equals(GZIP) ? new GZIPInputStream(packed.open(), BUFFER_BYTES) : new Zlib(packed.open());
        opened.add(bytes);
        return new BufferedInputStream(bytes, BUFFER_BYTES);
    }

    @Override
    public long size() {
        return size;
    }

    /** Frees the native memory of the streams so far. More can be opened. */
    @Override
    public void close() throws IOException {
        for (InputStream bytes : opened) {
            bytes.close();
        }
        opened.clear();
    }

    /** Fails where the JDK's stream would end early, because different bodies would then look empty and equal. */
    private static final class Zlib extends InflaterInputStream {
        Zlib(InputStream packed) {
            super(packed, new Inflater(), BUFFER_BYTES);
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            int count = super.read(into, offset, length);
            if (count < 0 && !inf.finished()) {
                throw new ZipException("The body needs a dictionary");
            }
            return count;
        }

        @Override
        public void close() {
            inf.end();
        }
    }
}
