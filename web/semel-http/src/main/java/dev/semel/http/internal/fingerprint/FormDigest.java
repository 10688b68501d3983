package dev.semel.http.internal.fingerprint;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.ByteSource;
import dev.semel.http.internal.message.Digest;
import dev.semel.http.internal.message.FormReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Optional;

/** Digests a URL-encoded form or a query by its {@linkplain FieldDigests fields}. */
final class FormDigest {
    static final int MAX_FIELDS = 10_000;
    static final int MAX_NAME_BYTES = 1024;

    private FormDigest() {}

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
            return read(new FormReader(content));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Optional<byte[]> read(FormReader form) throws IOException {
        FieldDigests fields = new FieldDigests();
        Digest digest = new Digest();
        while (form.hasField()) {
            String name = form.name(MAX_NAME_BYTES + 1);
            if (name.length() > MAX_NAME_BYTES || fields.size() == MAX_FIELDS) {
                return Optional.empty();
            }
            // A value comes last in its field's digest, so it needs no length.
            form.value(digest.text(name)::units);
            fields.add(name, digest.finish());
        }
        fields.addTo(digest);
        return Optional.of(digest.finish());
    }
}
