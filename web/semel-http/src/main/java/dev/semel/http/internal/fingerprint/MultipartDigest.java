package dev.semel.http.internal.fingerprint;

import dev.semel.http.internal.message.ByteSource;
import dev.semel.http.internal.message.Digest;
import dev.semel.http.internal.message.MediaType;
import dev.semel.internal.Sha256;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.james.mime4j.MimeException;
import org.apache.james.mime4j.stream.EntityState;
import org.apache.james.mime4j.stream.Field;
import org.apache.james.mime4j.stream.MimeConfig;
import org.apache.james.mime4j.stream.MimeTokenStream;
import org.apache.james.mime4j.stream.RecursionMode;
import org.jspecify.annotations.Nullable;

/** Digests a multipart body by its parts, each with its headers and bytes. The boundary does not count. */
final class MultipartDigest {
    static final int MAX_PARTS = 10_000;

    private static final int MAX_HEADERS = 32;
    private static final int MAX_HEADER_BYTES = 8 * 1024;

    private static final Pattern PLAIN_NAME = Pattern.compile(
            "(?i)form-data; *name=(?:\"([^\"\\\\]{0,1024})\"|([\\w.-]{1,1024}))(?:; *filename\\*?=.*)?");

    // Strict, so that a body that is cut short or that a server might read differently is compared as bytes.
    private static final MimeConfig CONFIG = MimeConfig.custom()
            .setStrictParsing(true)
            .setMaxPartCount(MAX_PARTS)
            .setMaxHeaderCount(MAX_HEADERS)
            .setMaxTotalHeaderCount(MAX_PARTS * MAX_HEADERS)
            .setMaxLineLen(MAX_HEADER_BYTES)
            .setMaxHeaderLen(MAX_HEADER_BYTES)
            .setMaxTotalHeaderLen(Long.MAX_VALUE)
            .setMaxContentLen(-1)
            .build();

    private final MimeTokenStream tokens = new MimeTokenStream(CONFIG);
    private final Digest whole = new Digest();
    private final Digest ofPart = new Digest();
    private final MessageDigest content = Sha256.newDigest();
    private final byte[] buffer = new byte[4096];
    private final @Nullable FieldDigests named;
    private final List<Field> fields = new ArrayList<>();
    private Digest digest = whole;
    private String partName = "";
    private int parts;
    private int namedParts;

    private MultipartDigest(@Nullable FieldDigests named) {
        this.named = named;
    }

    /** Digests the parts in their order. Returns empty unless the body is well formed and within the limits. */
    static Optional<byte[]> of(MediaType type, ByteSource body) {
        return new MultipartDigest(null).tryRead(type, body);
    }

    /** Does the same, but digests a form's parts as {@linkplain FieldDigests fields} if each has a simple name. */
    static Optional<byte[]> byName(MediaType type, ByteSource body) {
        if (!type.essence().equals("multipart/form-data")) {
            return of(type, body);
        }
        MultipartDigest form = new MultipartDigest(new FieldDigests());
        Optional<byte[]> fields = form.tryRead(type, body);
        return fields.isEmpty() || form.namedParts == form.parts ? fields : of(type, body);
    }

    private Optional<byte[]> tryRead(MediaType type, ByteSource body) {
        try {
            return read(type.parameters().getOrDefault("boundary", ""), body);
        } catch (IOException | MimeException | IllegalArgumentException notComparable) {
            return Optional.empty();
        }
    }

    private Optional<byte[]> read(String boundary, ByteSource body) throws IOException, MimeException {
        if (isEmptyForm(boundary, body)) {
            return Optional.of(digest.finish());
        }
        if (!DelimiterLines.standAlone(boundary, body)) {
            return Optional.empty();
        }
        String quoted = boundary.replace("\\", "\\\\").replace("\"", "\\\"");

        tokens.parseHeadless(body.open(), "multipart/mixed; boundary=\"" + quoted + "\"");
        for (EntityState state = tokens.getState(); state != EntityState.T_END_OF_STREAM; state = tokens.next()) {
            add(state);
        }
        if (named != null) {
            named.addTo(digest.number('*'));
        }
        return parts == 0 ? Optional.empty() : Optional.of(digest.finish());
    }

    /** Returns whether the body is only the closing delimiter, which a browser sends for a form with no fields. */
    private static boolean isEmptyForm(String boundary, ByteSource body) throws IOException {
        String closing = "--" + boundary + "--";
        String start = new String(body.open().readNBytes(closing.length() + 3), StandardCharsets.ISO_8859_1);
        return start.equals(closing) || start.equals(closing + "\r\n");
    }

    private void add(EntityState state) throws IOException {
        switch (state) {
            // Set only now, so that a part that is itself multipart counts as plain bytes.
            case T_START_MULTIPART -> tokens.setRecursionMode(RecursionMode.M_FLAT);
            case T_START_BODYPART -> startPart();
            case T_END_BODYPART -> endPart();
            case T_FIELD -> fields.add(tokens.getField());
            case T_END_HEADER -> addFields();
            case T_BODY -> digest.number('=').bytes(digestOfContent());
            case T_PREAMBLE, T_EPILOGUE -> addUnlessBlank();
            default -> {}
        }
    }

    private byte[] digestOfContent() throws IOException {
        for (int count; (count = tokens.getInputStream().read(buffer)) >= 0; ) {
            content.update(buffer, 0, count);
        }
        return content.digest();
    }

    private void startPart() {
        if (named == null) {
            digest.number('(').number(parts);
        } else {
            digest = ofPart;
        }
        parts++;
    }

    private void endPart() {
        if (named == null) {
            digest.number(')');
        } else {
            named.add(partName, digest.finish());
            digest = whole;
        }
    }

    private void addFields() {
        List<String> dispositions = new ArrayList<>(1);
        fields.sort(Comparator.comparing(Field::getNameLowerCase));
        for (Field field : fields) {
            // Uses the raw bytes, because decoding would make different invalid file names equal.
            String line = new String(field.getRaw().toByteArray(), StandardCharsets.ISO_8859_1);
            String value = line.substring(line.indexOf(':') + 1).strip();
            digest.number(':').text(field.getNameLowerCase()).text(value);
            if (field.getNameLowerCase().equals("content-disposition")) {
                dispositions.add(value);
            }
        }
        Matcher plain = PLAIN_NAME.matcher(dispositions.size() == 1 ? dispositions.get(0) : "");
        if (plain.matches()) {
            partName = plain.group(plain.group(1) == null ? 2 : 1);
            namedParts++;
        }
        fields.clear();
    }

    /** Adds the text before or after the parts, except line breaks, in case a server does not ignore it. */
    private void addUnlessBlank() throws IOException {
        for (int count; (count = tokens.getInputStream().read(buffer)) >= 0; ) {
            for (int i = 0; i < count; i++) {
                if (buffer[i] != '\r' && buffer[i] != '\n') {
                    digest.number('~').unit((char) (buffer[i] & 0xff));
                }
            }
        }
    }
}
