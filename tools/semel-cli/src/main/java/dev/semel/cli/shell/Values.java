package dev.semel.cli.shell;

import dev.semel.internal.DurationText;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** Reads flags' values. A refusal says what is wanted and never quotes what was given, which may be a password. */
public final class Values {
    private Values() {}

    /** A whole number with a unit, or a bare 0. */
    public static Duration duration(String text) {
        return DurationText.parse(text)
                .orElseThrow(() -> new Misuse("Give a duration, such as 500ms, 30s, 5m, 24h or 7d"));
    }

    /** An absolute or relative URL. What it may lead to is for its user to check. */
    public static URI url(String text) {
        try {
            return new URI(text.strip());
        } catch (URISyntaxException e) {
            throw new Misuse("Give a URL, such as http://127.0.0.1:3000");
        }
    }

    /** A signed 64-bit number. */
    public static long number(String text) {
        try {
            return Long.parseLong(text.strip());
        } catch (NumberFormatException e) {
            throw new Misuse("Give a whole number, at most " + Long.MAX_VALUE);
        }
    }

    /** The ways in which people turn a variable on and off. */
    public static boolean truth(String text) {
        return switch (plain(text)) {
            case "true", "yes", "on", "1" -> true;
            case "false", "no", "off", "0" -> false;
            default -> throw new Misuse("Give true or false");
        };
    }

    /** One of the choices, {@linkplain Text#word spelt} in any case and with hyphens or underscores. */
    public static <E extends Enum<E>> E choice(String text, List<E> choices) {
        String wanted = plain(text).replace('_', '-');
        List<String> words = choices.stream().map(Text::word).toList();
        if (!words.contains(wanted)) {
            throw new Misuse("Give one of " + String.join(", ", words));
        }
        return choices.get(words.indexOf(wanted));
    }

    private static String plain(String text) {
        return text.strip().toLowerCase(Locale.ROOT);
    }
}
