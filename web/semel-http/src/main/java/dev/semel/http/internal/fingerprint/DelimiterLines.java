package dev.semel.http.internal.fingerprint;

import dev.semel.http.internal.message.ByteSource;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** Checks that no text follows a multipart delimiter on its line. The parser would skip it, but a server might not. */
final class DelimiterLines {
    private final InputStream bytes;
    private final byte[] buffer;
    private int position;
    private int limit;

    private DelimiterLines(ByteSource body) throws IOException {
        this.bytes = body.open();
        this.buffer = new byte[(int) Math.min(body.size() + 1, 4096)];
    }

    static boolean standAlone(String boundary, ByteSource body) throws IOException {
        return new DelimiterLines(body).check(("--" + boundary).getBytes(StandardCharsets.ISO_8859_1));
    }

    private boolean check(byte[] delimiter) throws IOException {
        int matched = 0;
        for (int next = next(); next >= 0; next = next()) {
            if (next == '\n') {
                matched = 0;
            } else if (matched < 0 || (byte) next != delimiter[matched]) {
                matched = -1;
                skipToLineBreak();
            } else if (++matched == delimiter.length) {
                if (!endsLine()) {
                    return false;
                }
                matched = 0;
            }
        }
        return true;
    }

    /** Stops at the end of the buffer too. */
    private void skipToLineBreak() {
        int at = position;
        while (at < limit && buffer[at] != '\n') {
            at++;
        }
        position = at;
    }

    /** Reads what may follow a delimiter: two hyphens on the last one, then a line break or the end. */
    private boolean endsLine() throws IOException {
        int next = next();
        if (next == '-') {
            next = next() == '-' ? next() : '-';
        }
        next = next == '\r' ? next() : next;
        return next == '\n' || next < 0;
    }

    private int next() throws IOException {
        if (position == limit) {
            position = 0;
            limit = Math.max(0, bytes.read(buffer));
        }
        return limit == 0 ? -1 : buffer[position++] & 0xff;
    }
}
