package dev.semel.cli.shell;

import dev.semel.internal.DurationText;
import dev.semel.internal.Text;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** Parses the values of flags. An error says what is expected. It never quotes the value, which may be a password. */
public final class FlagValues {
    private FlagValues() {}

    /** Parses a whole number with a unit, or 0 alone. */
    public static Duration duration(String text) {
        return DurationText.parse(text)
                .orElseThrow(() -> new UsageException("Give a duration, such as 500ms, 30s, 5m, 24h or 7d"));
    }

    /** Parses an absolute or relative URL. The caller checks its scheme and host. */
    public static URI url(String text) {
        try {
            return new URI(text.strip());
        } catch (URISyntaxException e) {
            throw new UsageException("Give a URL, such as http://127.0.0.1:3000");
        }
    }

    /** Parses a signed 64-bit number. */
    public static long number(String text) {
        try {
            return Long.parseLong(text.strip());
        } catch (NumberFormatException e) {
            throw new UsageException("Give a whole number, at most " + Long.MAX_VALUE);
        }
    }

    /** Parses the usual words for on and off. */
    public static boolean bool(String text) {
        return switch (normalize(text)) {
            case "true", "yes", "on", "1" -> true;
            case "false", "no", "off", "0" -> false;
            default -> throw new UsageException("Give true or false");
        };
    }

    /** Parses the name of one of the choices, in upper or lower case, with hyphens or underscores. */
    public static <E extends Enum<E>> E choice(String text, List<E> choices) {
        String wanted = normalize(text).replace('_', '-');
        List<String> words = choices.stream().map(Text::kebabCase).toList();
        if (!words.contains(wanted)) {
            throw new UsageException("Give one of " + String.join(", ", words));
        }
        return choices.get(words.indexOf(wanted));
    }

    private static String normalize(String text) {
        return text.strip().toLowerCase(Locale.ROOT);
    }
}
