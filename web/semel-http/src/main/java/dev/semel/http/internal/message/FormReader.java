package dev.semel.http.internal.message;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HexFormat;

/**
 * Reads the fields of a URL-encoded form or a query as browsers do: {@code +} is a space, and a malformed escape stays as
 * it is. Bytes are never decoded to text, because that would make different invalid bytes equal.
 *
 * <p>While it {@link #hasField}, read the {@link #name} and then the {@link #value}.
 */
public final class FormReader {
    private static final int BUFFER_BYTES = 4096;
    private static final int ESCAPE_BYTES = 3;

    private final InputStream bytes;
    private final byte[] buffer;
    private final ByteArrayOutputStream text = new ByteArrayOutputStream();
    private int position;
    private int limit;
    private boolean exhausted;

    /** Takes unescaped bytes, which are valid only during the call. */
    public interface Sink {
        void accept(byte[] bytes, int offset, int length);
    }

    public FormReader(ByteSource form) throws IOException {
        this.bytes = form.open();
        this.buffer = new byte[(int) Math.min(form.size() + ESCAPE_BYTES, BUFFER_BYTES)];
    }

    /** Skips empty fields, and returns whether another follows. */
    public boolean hasField() throws IOException {
        while (fill() && buffer[position] == '&') {
            position++;
        }
        return position < limit;
    }

    /** Returns the name with one byte in each character, cut after {@code maxBytes}. */
    public String name(int maxBytes) throws IOException {
        text.reset();
        unescapeUntil(
                '=', (piece, offset, length) -> text.write(piece, offset, Math.min(length, maxBytes - text.size())));
        return text.toString(ISO_8859_1);
    }

    /** Returns the value with one byte in each character. */
    public String value() throws IOException {
        text.reset();
        value(text::write);
        return text.toString(ISO_8859_1);
    }

    /** Passes the value on in pieces, so that a long one takes no memory. */
    public void value(Sink sink) throws IOException {
        if (fill() && buffer[position] == '=') {
            position++;
            unescapeUntil('&', sink);
        }
    }

    /** Stops at the end of the field too. */
    private void unescapeUntil(char stop, Sink sink) throws IOException {
        while (fill() && buffer[position] != stop && buffer[position] != '&') {
            int start = position;
            sink.accept(buffer, start, unescapeBuffered(stop) - start);
        }
    }

    /** Unescapes in place, and returns where the result ends. It leaves an escape that the buffer may have cut. */
    private int unescapeBuffered(char stop) {
        byte[] units = buffer;
        int filled = limit;
        int end = exhausted ? filled : filled - (ESCAPE_BYTES - 1);
        int from = position;
        int to = from;
        while (from < end) {
            int unit = units[from];
            if (unit == '&' || unit == stop) {
                break;
            }
            if (unit == '%'
                    && from + 2 < filled
                    && HexFormat.isHexDigit(units[from + 1])
                    && HexFormat.isHexDigit(units[from + 2])) {
                units[to++] =
                        (byte) (HexFormat.fromHexDigit(units[from + 1]) << 4 | HexFormat.fromHexDigit(units[from + 2]));
                from += ESCAPE_BYTES;
            } else {
                units[to++] = (byte) (unit == '+' ? ' ' : unit);
                from++;
            }
        }
        position = from;
        return to;
    }

    /** Buffers enough for a whole escape, or all that is left. Returns false at the end. */
    private boolean fill() throws IOException {
        if (!exhausted && limit - position < ESCAPE_BYTES) {
            int kept = limit - position;
            System.arraycopy(buffer, position, buffer, 0, kept);
            position = 0;
            limit = kept + bytes.readNBytes(buffer, kept, buffer.length - kept);
            exhausted = limit < buffer.length;
        }
        return position < limit;
    }
}
