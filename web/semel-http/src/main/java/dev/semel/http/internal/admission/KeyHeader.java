package dev.semel.http.internal.admission;

import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.ProblemException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes a key in a header: an RFC 9651 String if it starts with a quote, or else visible ASCII. */
public final class KeyHeader {
    private static final int MAX_KEY_LENGTH = 255;
    private static final int MAX_FIELD_LENGTH = 1024;

    private static final String STRING = "\"(?:[ !#-\\[\\]-~]++|\\\\[\"\\\\])*+\"";
    private static final String BARE_ITEM = String.join(
            "|",
            "-?\\d{1,12}\\.\\d{1,3}",
            "@?-?\\d{1,15}",
            STRING,
            "[A-Za-z*][-!#$%&'*+.^_`|~0-9A-Za-z:/]*+",
            ":[A-Za-z0-9+/=]*+:",
            "\\?[01]",
            "%\"(?:[ !#$&-~]++|%[0-9a-f]{2})*+\"");
    private static final String PARAMETER = "; *+[a-z*][-a-z0-9_.*]*+(?:=(?:" + BARE_ITEM + "))?";
    private static final Pattern QUOTED = Pattern.compile("(" + STRING + ")(?:" + PARAMETER + ")*+");
    private static final Pattern ESCAPE = Pattern.compile("\\\\(.)");
    private static final Pattern NEEDS_QUOTES = Pattern.compile("[ \",]");
    private static final Pattern NEEDS_ESCAPE = Pattern.compile("[\"\\\\]");

    private KeyHeader() {}

    /** Returns whether a header can carry this key. */
    public static boolean canCarry(String key) {
        return !key.isBlank() && key.length() <= MAX_KEY_LENGTH && isPrintable(key);
    }

    /** Returns the header value for a key. It avoids quotes, because most APIs treat them as part of the key. */
    public static String spell(String key) {
        return NEEDS_QUOTES.matcher(key).find()
                ? '"' + NEEDS_ESCAPE.matcher(key).replaceAll("\\\\$0") + '"'
                : key;
    }

    /** Returns the value without quotes and parameters, or empty if it starts with a quote and is malformed. */
    public static Optional<String> unquote(String value) {
        if (!value.startsWith("\"")) {
            return Optional.of(value);
        }
        Matcher item = QUOTED.matcher(value);
        return item.matches()
                ? Optional.of(
                        ESCAPE.matcher(value.substring(1, item.end(1) - 1)).replaceAll("$1"))
                : Optional.empty();
    }

    /**
     * Returns the key in the fields with this name, if there are any.
     *
     * @throws ProblemException if one is malformed or two disagree
     */
    static Optional<String> read(Headers headers, String name) {
        List<String> keys = new ArrayList<>(headers.all(name));
        keys.replaceAll(KeyHeader::parse);
        if (keys.isEmpty()) {
            return Optional.empty();
        }
        if (Collections.frequency(keys, keys.get(0)) < keys.size()) {
            throw invalid("The request has two different keys in " + name + ". Send one.");
        }
        return Optional.of(keys.get(0));
    }

    /** Returns the key if a header could have carried it. */
    public static String check(String key) {
        if (key.isBlank()) {
            throw invalid("The key is empty. Send a value that is unique to this request, such as a UUID.");
        }
        if (key.length() > MAX_KEY_LENGTH) {
            throw tooLong();
        }
        if (!isPrintable(key)) {
            throw invalid("The key has a character outside printable ASCII. Use a UUID, or encode the key.");
        }
        return key;
    }

    private static String parse(String value) {
        if (value.length() > MAX_FIELD_LENGTH) {
            throw tooLong();
        }
        if (value.startsWith("\"")) {
            return check(unquote(value).orElseThrow(KeyHeader::malformed));
        }
        if (value.contains(" ")) {
            throw invalid("The key has a space in it. Send one key, and put it in double quotes if it needs spaces.");
        }
        return check(value);
    }

    private static ProblemException malformed() {
        return invalid("The key starts with a quote but is not an RFC 9651 String. Close the quote, use printable"
                + " ASCII and escape only quotes and backslashes, or send the key without quotes.");
    }

    private static boolean isPrintable(String key) {
        return key.chars().allMatch(c -> c >= ' ' && c <= '~');
    }

    private static ProblemException tooLong() {
        return invalid("The key is longer than " + MAX_KEY_LENGTH + " characters. Send a shorter one, such as a UUID.");
    }

    private static ProblemException invalid(String detail) {
        return Problem.KEY_INVALID.refusal(detail);
    }
}
