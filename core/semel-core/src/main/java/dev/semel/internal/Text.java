package dev.semel.internal;

/** Keeps users' text from acting as anything else in a log line or a message. */
public final class Text {
    private static final int LONGEST_QUOTE = 300;

    private Text() {}

    /** The text in quotes, escaped, and cut if it is long. */
    public static String quote(String text) {
        String escaped = escape(cut(text, LONGEST_QUOTE).replace("\\", "\\\\").replace("\"", "\\\""));
        return '"' + escaped + (text.length() > LONGEST_QUOTE ? "\"..." : "\"");
    }

    /** The text with line breaks, terminal escapes and invisible characters spelt out. */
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

    /** At most {@code length} chars of the text, never half a character. */
    public static String cut(String text, int length) {
        if (text.length() <= length) {
            return text;
        }
        return text.substring(0, Character.isHighSurrogate(text.charAt(length - 1)) ? length - 1 : length);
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
