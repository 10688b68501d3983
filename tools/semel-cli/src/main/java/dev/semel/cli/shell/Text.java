package dev.semel.cli.shell;

import java.util.Locale;
import java.util.regex.Pattern;

/** How values are written for a terminal. */
public final class Text {
    private static final Pattern PLAIN_TO_A_SHELL = Pattern.compile("[\\w@%+=:,./-]+");

    private Text() {}

    /** Spells out whatever could break a line, steer a terminal or reorder what it shows. */
    public static String escape(String text) {
        return dev.semel.internal.Text.escape(text);
    }

    /** The text as one word of a POSIX shell's command. */
    public static String shellWord(String text) {
        return PLAIN_TO_A_SHELL.matcher(text).matches()
                ? text
                : "'" + escape(text).replace("'", "'\\''") + "'";
    }

    /** A constant as the command line spells it: {@code IN_DOUBT} is {@code in-doubt}. */
    public static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
