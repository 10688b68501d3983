package dev.semel.kafka.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.KeyReusedException;
import dev.semel.internal.Sha256;
import dev.semel.kafka.IdSource;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HexFormat;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** Reads and writes message IDs in headers. The IDs that it returns are stored, so they must never change. */
public final class MessageIds {
    public static final String DEBEZIUM_HEADER = "id";

    private static final int MAX_BYTES = 255;

    private MessageIds() {}

    /** Returns the header's value, or null if it is absent or blank. */
    public static @Nullable String header(Headers headers, String name) {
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

    /** Joins source and id, because two sources may use the same id. The length makes the result unambiguous. */
    public static @Nullable String cloudEvent(Headers headers) {
        String id = header(headers, "ce_id");
        String source = header(headers, "ce_source");
        return id == null || source == null ? null : "ce:" + source.length() + ":" + source + ":" + id;
    }

    /** Joins ID and part. The length makes that unambiguous, and is last so that the part's white space is kept. */
    public static String derived(String id, String part) {
        return limitLength(id + "/" + part + "/" + part.length());
    }

    /** Implements {@link IdSource#standard}. */
    public static @Nullable String standard(Headers headers) {
        String id = header(headers, IdSource.HEADER);
        id = id == null ? cloudEvent(headers) : id;
        return id == null ? header(headers, DEBEZIUM_HEADER) : id;
    }

    /** Returns a copy of the headers in which Semel's header has this ID. */
    public static Headers copyWithId(String id, Headers headers) {
        Headers copy = new RecordHeaders();
        for (Header header : headers) {
            if (!header.key().equalsIgnoreCase(IdSource.HEADER)) {
                copy.add(header);
            }
        }
        return copy.add(IdSource.HEADER, id.getBytes(UTF_8));
    }

    /** Returns the ID, or its digest if it is too long. */
    public static String limitLength(String id) {
        byte[] bytes = id.getBytes(UTF_8);
        return bytes.length <= MAX_BYTES ? id : "sha256:" + HexFormat.of().formatHex(Sha256.of(bytes));
    }

    /** Returns advice to add to a log message if the failure is a reused ID, and otherwise an empty string. */
    public static String adviceIfReused(Throwable failure, String remedy) {
        return failure instanceof KeyReusedException
                ? ". If it was split from a record whose ID it inherited, " + remedy
                : "";
    }

    /** Returns a binary ID in hexadecimal, because decoding or stripping it could make two IDs equal. */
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
