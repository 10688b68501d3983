package dev.semel.internal.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.Text;
import dev.semel.store.RecordId;
import java.io.ByteArrayOutputStream;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A record's id as people see it: {@code DIGEST-ATTEMPT-KEY}, with the key percent-encoded so that the whole is safe
 * in a shell, a URL and a log. It names an attempt too, so that a resolution cannot settle a later one.
 */
public record PrintedId(RecordId record, int attempt) {
    private static final int NO_ATTEMPT = 0;
    private static final HexFormat HEX = HexFormat.of();
    private static final Pattern FORM = Pattern.compile("(\\p{XDigit}{32})-(\\p{XDigit}{8})-([\\w.%-]{1,765})");

    /** The id of a record that may not exist, and whose attempt is unknown. It finds the record, and changes nothing. */
    public static PrintedId withoutAttempt(RecordId id) {
        return new PrintedId(id, NO_ATTEMPT);
    }

    /** The id of a record as it is now. */
    public static PrintedId of(DecodedRecord record) {
        return of(record.id(), record.data());
    }

    /** The id of a record that holds these contents. */
    public static PrintedId of(RecordId id, RecordData data) {
        return new PrintedId(id, Digests.attemptTag(data.progress()));
    }

    /**
     * Reads a printed id, ignoring white space around it.
     *
     * @throws IllegalArgumentException if it is not one
     */
    public static PrintedId parse(String text) {
        Matcher parts = FORM.matcher(text.strip());
        try {
            if (parts.matches()) {
                ByteArrayOutputStream id = new ByteArrayOutputStream();
                id.writeBytes(HEX.parseHex(parts.group(1)));
                String key = parts.group(3);
                for (int i = 0; i < key.length(); i += key.charAt(i) == '%' ? 3 : 1) {
                    id.write(key.charAt(i) == '%' ? HexFormat.fromHexDigits(key, i + 1, i + 3) : key.charAt(i));
                }
                return new PrintedId(RecordId.of(id.toByteArray()), HexFormat.fromHexDigits(parts.group(2)));
            }
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw notAnId(text);
        }
        throw notAnId(text);
    }

    /** The key inside a record's id. */
    public static String keyOf(RecordId id) {
        byte[] bytes = id.bytes();
        return new String(bytes, RecordId.DIGEST_BYTES, bytes.length - RecordId.DIGEST_BYTES, UTF_8);
    }

    public boolean namesAttempt() {
        return attempt != NO_ATTEMPT;
    }

    @Override
    public String toString() {
        byte[] bytes = record.bytes();
        StringBuilder text = new StringBuilder(HEX.formatHex(bytes, 0, RecordId.DIGEST_BYTES));
        text.append('-').append(HEX.toHexDigits(attempt)).append('-');
        for (int i = RecordId.DIGEST_BYTES; i < bytes.length; i++) {
            char c = (char) (bytes[i] & 0xFF);
            if (c < 0x80 && (Character.isLetterOrDigit(c) || c == '-' || c == '_' || c == '.')) {
                text.append(c);
            } else {
                text.append('%').append(HEX.withUpperCase().toHexDigits(bytes[i]));
            }
        }
        return text.toString();
    }

    private static IllegalArgumentException notAnId(String text) {
        return new IllegalArgumentException(
                Text.quote(text) + " is not a record id. Copy the whole id from a listing; a key alone is not enough");
    }
}
