package dev.semel.cli.shell;

import dev.semel.internal.Text;
import java.util.regex.Pattern;

/** Quotes values for the commands that the program suggests to its user. */
public final class ShellWords {
    private static final Pattern NEEDS_NO_QUOTES = Pattern.compile("[\\w@%+=:,./-]+");

    private ShellWords() {}

    /** Returns the text as one word of a POSIX shell command. */
    public static String quote(String text) {
        return NEEDS_NO_QUOTES.matcher(text).matches()
                ? text
                : "'" + Text.escape(text).replace("'", "'\\''") + "'";
    }
}
