package dev.semel.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Hides the passwords that a command was given. Semel's own messages never quote a URL. But a driver may quote a URL that
 * it cannot parse, and a user may give a URL where another value belongs.
 */
public final class PasswordFilter {
    /** Only in a Redis URL, a single word before the {@code @} is a password and not a user name. */
    private static final Pattern BEFORE_HOST = Pattern.compile("(?is)(?:://[^:/]*:|redis[\\w-]*://(?=[^:]*@))(.+)@");

    private static final Pattern NAMED = Pattern.compile("(?i)(?:password\\d?|pwd|secret|token)=([^&;)]+)");

    private final List<Pattern> passwords;

    private PasswordFilter(List<Pattern> passwords) {
        this.passwords = passwords;
    }

    static PasswordFilter findIn(List<String> arguments, Map<String, String> environment) {
        Stream<String> variables = environment.entrySet().stream()
                .filter(variable -> variable.getKey().startsWith("SEMEL_"))
                .map(Map.Entry::getValue);
        return new PasswordFilter(Stream.concat(arguments.stream(), variables)
                .flatMap(text -> passwordsIn(text).stream())
                .flatMap(password -> Stream.of(password, decoded(password)))
                .filter(password -> !password.isBlank())
                .distinct()
                .sorted(Comparator.comparingInt(String::length).reversed())
                .map(PasswordFilter::asWholeWord)
                .toList());
    }

    /** Returns whether a URL may hold a password. */
    public static boolean mayContainPassword(String url) {
        return !passwordsIn(url).isEmpty();
    }

    PasswordFilter and(PasswordFilter more) {
        return new PasswordFilter(Stream.concat(passwords.stream(), more.passwords.stream())
                .sorted(Comparator.comparingInt(
                                (Pattern password) -> password.pattern().length())
                        .reversed())
                .toList());
    }

    String hide(String text) {
        String hidden = text;
        for (Pattern password : passwords) {
            hidden = password.matcher(hidden).replaceAll("***");
        }
        return hidden;
    }

    private static List<String> passwordsIn(String text) {
        List<String> found = new ArrayList<>();
        for (Pattern place : List.of(BEFORE_HOST, NAMED)) {
            Matcher password = place.matcher(text);
            while (password.find()) {
                found.add(password.group(1));
            }
        }
        return found;
    }

    /** Does not match inside a longer word, because stars in a known word would reveal a short password. */
    private static Pattern asWholeWord(String password) {
        return Pattern.compile("(?<!\\p{Alnum})" + Pattern.quote(password) + "(?!\\p{Alnum})");
    }

    private static String decoded(String password) {
        try {
            return URLDecoder.decode(password.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            return password;
        }
    }
}
