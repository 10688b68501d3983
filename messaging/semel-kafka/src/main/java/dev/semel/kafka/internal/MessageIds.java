package dev.semel.kafka.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.Sha256;
import dev.semel.kafka.IdSource;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HexFormat;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** How message IDs are read from headers. What these methods return is stored, so it must never change. */
final class MessageIds {
    static final String DEBEZIUM = "id";

    private static final int LONGEST = 255;

    private MessageIds() {}

    /** The header's value, or null if it is absent or blank. */
    static @Nullable String header(Headers headers, String name) {
        String found = null;
        for (Header header : headers) {
            String value = header.key().equalsIgnoreCase(name) ? text(header.value()) : "";
            if (found != null && !value.isEmpty() && !value.equals(found)) {
                throw new IllegalArgumentException(
                        "The record has two different " + name + " headers, so its message ID is not known");
            }
            found = value.isEmpty() ? found : value;
        }
        return found;
    }

    /** Two sources may use the same id for different events. The length keeps the two parts apart. */
    static @Nullable String cloudEvent(Headers headers) {
        String id = header(headers, "ce_id");
        String source = header(headers, "ce_source");
        return id == null || source == null ? null : "ce:" + source.length() + ":" + source + ":" + id;
    }

    /** The length keeps ID and part apart, and comes last so that no white space is stripped from the part. */
    static String derived(String id, String part) {
        return fitted(id + "/" + part + "/" + part.length());
    }

    /** What {@link IdSource#standard} finds. */
    static @Nullable String standard(Headers headers) {
        String id = header(headers, IdSource.HEADER);
        id = id == null ? cloudEvent(headers) : id;
        return id == null ? header(headers, DEBEZIUM) : id;
    }

    /** A copy of the headers with this ID in place of Semel's own. */
    static Headers with(String id, Headers headers) {
        Headers copy = new RecordHeaders();
        for (Header header : headers) {
            if (!header.key().equalsIgnoreCase(IdSource.HEADER)) {
                copy.add(header);
            }
        }
        return copy.add(IdSource.HEADER, id.getBytes(UTF_8));
    }

    static String fitted(String id) {
        byte[] bytes = id.getBytes(UTF_8);
        if (bytes.length <= LONGEST) {
            return id;
        }
        return "sha256:" + HexFormat.of().formatHex(Sha256.of(bytes));
    }

    /** A binary ID is written in hexadecimal, because decoding or stripping it would merge it with others. */
    private static String text(byte @Nullable [] value) {
        if (value == null) {
            return "";
        }
        String text;
        try {
            text = UTF_8.newDecoder().decode(ByteBuffer.wrap(value)).toString();
        } catch (CharacterCodingException e) {
            return hex(value);
        }
        if (text.chars().anyMatch(c -> c < ' ' && c != '\t' && c != '\r' && c != '\n')) {
            return hex(value);
        }
        text = text.strip();
        boolean quoted = text.length() > 1 && text.startsWith("\"") && text.endsWith("\"");
        return quoted ? text.substring(1, text.length() - 1).strip() : text;
    }

    private static String hex(byte[] value) {
        return "hex:" + HexFormat.of().formatHex(value);
    }
}
