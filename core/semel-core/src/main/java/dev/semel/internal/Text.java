package dev.semel.internal;

import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Locale;

/** Writes values for logs, messages and terminals, so that a user's text cannot add a line or a control code. */
public final class Text {
    private static final int MAX_QUOTE_LENGTH = 300;
    private static final DateTimeFormatter TIMESTAMP =
            new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);

    private Text() {}

    /** Returns the text escaped and in quotes. Long text is cut. */
    public static String quote(String text) {
        String escaped =
                escape(cut(text, MAX_QUOTE_LENGTH).replace("\\", "\\\\").replace("\"", "\\\""));
        return '"' + escaped + (text.length() > MAX_QUOTE_LENGTH ? "\"..." : "\"");
    }

    /** Replaces line breaks, control codes and invisible characters with Unicode escapes. */
    public static String escape(String text) {
        if (isPrintableAscii(text)) {
            return text;
        }
        StringBuilder escaped = new StringBuilder();
        text.codePoints().forEach(c -> {
            if (isVisible(c)) {
                escaped.appendCodePoint(c);
            } else {
                escaped.append(String.format("\\u%04x", c));
            }
        });
        return escaped.toString();
    }

    /** Returns at most {@code length} chars of the text. It never splits a surrogate pair. */
    public static String cut(String text, int length) {
        if (text.length() <= length) {
            return text;
        }
        return text.substring(0, Character.isHighSurrogate(text.charAt(length - 1)) ? length - 1 : length);
    }

    /** Returns the time as ISO 8601 in UTC. It always has milliseconds, so that times line up and sort as text. */
    public static String timestamp(Instant time) {
        return TIMESTAMP.format(time);
    }

    /** Returns the constant's name as flags, JSON and meters write it: {@code IN_DOUBT} is {@code in-doubt}. */
    public static String kebabCase(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    private static boolean isPrintableAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) < ' ' || text.charAt(i) > '~') {
                return false;
            }
        }
        return true;
    }

    private static boolean isVisible(int c) {
        return switch (Character.getType(c)) {
            case Character.CONTROL,
                    Character.FORMAT,
                    Character.SURROGATE,
                    Character.LINE_SEPARATOR,
                    Character.PARAGRAPH_SEPARATOR -> false;
            default -> true;
        };
    }
}
