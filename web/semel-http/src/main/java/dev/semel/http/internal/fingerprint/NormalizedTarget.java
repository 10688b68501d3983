package dev.semel.http.internal.fingerprint;

import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** A request's path and query, in a form that is equal for all their spellings. */
public record NormalizedTarget(String path, String query) {
    private static final HexFormat HEX = HexFormat.of().withUpperCase();
    private static final String NEVER_RAW = "\"<>^`{|}[]";

    public static NormalizedTarget of(String path, @Nullable String query) {
        return new NormalizedTarget(normalizePath(path), query == null || query.isEmpty() ? "" : normalizeQuery(query));
    }

    /** Escapes the characters that servers accept unescaped but that a URI must not have. */
    public static String escape(String text) {
        StringBuilder escaped = new StringBuilder(text.length());
        for (int at = 0; at < text.length(); at++) {
            char c = text.charAt(at);
            if (c != '%' && c != '[' && c != ']' && needsEscape(c)) {
                escaped.append('%').append(HEX.toHexDigits((byte) c));
            } else {
                escaped.append(c);
            }
        }
        return escaped.toString();
    }

    /** Returns the query's digest, or else the query as it was sent. The first character distinguishes the two. */
    private static String normalizeQuery(String query) {
        return FormDigest.ofQuery(query)
                .map(fields -> "=" + HEX.formatHex(fields))
                .orElseGet(() -> "?" + query);
    }

    /**
     * Removes a trailing slash, and gives one spelling to each character that means the same escaped or not. A
     * delimiter keeps its spelling, because only some servers read {@code %2F} as a slash.
     */
    private static String normalizePath(String path) {
        int end = path.length() > 1 && path.endsWith("/") ? path.length() - 1 : path.length();
        StringBuilder plain = new StringBuilder(end);
        for (int at = 0; at < end; at++) {
            char c = path.charAt(at);
            boolean escaped = c == '%'
                    && at + 2 < end
                    && HexFormat.isHexDigit(path.charAt(at + 1))
                    && HexFormat.isHexDigit(path.charAt(at + 2));
            if (escaped) {
                c = (char) HexFormat.fromHexDigits(path, at + 1, at + 3);
                at += 2;
            }
            if (escaped ? isUnreserved(c) : !needsEscape(c)) {
                plain.append(c);
            } else {
                plain.append('%').append(HEX.toHexDigits((byte) c));
            }
        }
        return plain.toString();
    }

    private static boolean isUnreserved(char c) {
        return c < 0x80 && (Character.isLetterOrDigit(c) || "-._~".indexOf(c) >= 0);
    }

    private static boolean needsEscape(char c) {
        return c <= ' ' || c == '%' || (c >= 0x7f && c <= 0xff) || NEVER_RAW.indexOf(c) >= 0;
    }
}
