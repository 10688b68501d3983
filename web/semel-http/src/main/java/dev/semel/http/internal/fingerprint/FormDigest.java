package dev.semel.http.internal.fingerprint;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.ByteSource;
import dev.semel.http.internal.message.Digest;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import java.util.Optional;

/**
 * Digests a URL-encoded form or a query by its {@linkplain FieldDigests fields}, parsed as browsers do: {@code +} is a
 * space, and a malformed escape stays as it is. Bytes are never decoded to text, because that would make different
 * invalid bytes equal.
 */
final class FormDigest {
    static final int MAX_FIELDS = 10_000;
    static final int MAX_NAME_BYTES = 1024;

    private static final int NONE = -2;

    private final InputStream bytes;
    private final byte[] buffer;
    private final FieldDigests fields = new FieldDigests();
    private final Digest digest = new Digest();
    private final StringBuilder name = new StringBuilder();
    private int position;
    private int limit;
    private int unread = NONE;
    private boolean inValue;

    private FormDigest(ByteSource content) throws IOException {
        this.bytes = content.open();
        this.buffer = new byte[(int) Math.min(content.size() + 1, 4096)];
    }

    /** Returns the digest, or empty if the query is over a limit. */
    static Optional<byte[]> ofQuery(String query) {
        // Most servers give one character for each byte. One that decodes raw UTF-8 itself may give any.
        return of(Body.of(query.getBytes(isBytes(query) ? ISO_8859_1 : UTF_8)));
    }

    /**
     * Returns the digest, or empty if the body is over a limit, or is JSON or XML. Tools such as curl label every body
     * as a form, and a service that parses it as JSON does not read {@code +} as a space.
     */
    static Optional<byte[]> ofBody(ByteSource content) throws IOException {
        InputStream start = content.open();
        int first = start.read();
        while (first >= 0 && first <= ' ') {
            first = start.read();
        }
        boolean byteOrderMark = first == 0xef;
        return byteOrderMark || "{[\"<".indexOf(first) >= 0 ? Optional.empty() : of(content);
    }

    private static boolean isBytes(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) > 0xff) {
                return false;
            }
        }
        return true;
    }

    private static Optional<byte[]> of(ByteSource content) {
        try {
            return new FormDigest(content).read();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Optional<byte[]> read() throws IOException {
        int next;
        do {
            addPlainBytesOfValue();
            next = next();
            switch (next) {
                case -1, '&' -> endField();
                case '=' -> equalsSign();
                case '+' -> add(' ');
                case '%' -> escape();
                default -> add(next);
            }
            if (name.length() > MAX_NAME_BYTES || fields.size() > MAX_FIELDS) {
                return Optional.empty();
            }
        } while (next >= 0);
        fields.addTo(digest);
        return Optional.of(digest.finish());
    }

    /** Adds, in one piece, the buffered bytes of a value up to the next that does not stand for itself. */
    private void addPlainBytesOfValue() {
        if (inValue && unread == NONE) {
            int end = position;
            while (end < limit && buffer[end] != '&' && buffer[end] != '+' && buffer[end] != '%') {
                end++;
            }
            digest.units(buffer, position, end - position);
            position = end;
        }
    }

    private void equalsSign() {
        if (inValue) {
            add('=');
        } else {
            digest.text(name.toString());
            inValue = true;
        }
    }

    private void escape() throws IOException {
        int high = next();
        if (!HexFormat.isHexDigit(high)) {
            add('%');
            unread = high;
            return;
        }
        int low = next();
        if (HexFormat.isHexDigit(low)) {
            add(HexFormat.fromHexDigit(high) << 4 | HexFormat.fromHexDigit(low));
        } else {
            add('%');
            add(high);
            unread = low;
        }
    }

    /** Adds one unit. A value comes last in its field's digest, so it needs no length and no buffer. */
    private void add(int unit) {
        if (inValue) {
            digest.unit((char) unit);
        } else {
            name.append((char) unit);
        }
    }

    private void endField() {
        if (!inValue && !name.isEmpty()) {
            equalsSign();
        }
        if (inValue) {
            fields.add(name.toString(), digest.finish());
        }
        name.setLength(0);
        inValue = false;
    }

    private int next() throws IOException {
        if (unread != NONE) {
            int again = unread;
            unread = NONE;
            return again;
        }
        if (position == limit) {
            position = 0;
            limit = Math.max(0, bytes.read(buffer));
        }
        return limit == 0 ? -1 : buffer[position++] & 0xff;
    }
}
