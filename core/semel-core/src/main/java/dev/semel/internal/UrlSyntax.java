package dev.semel.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * Reads the parts that the URLs of all stores share. No error quotes the URL, because a typing mistake can put the
 * password anywhere in it.
 *
 * @param error makes the exception to throw from a sentence of advice
 */
public record UrlSyntax(Function<String, RuntimeException> error) {
    private static final Pattern STRAY_PERCENT = Pattern.compile("%(?!\\p{XDigit}{2})");

    /** Reads {@code NAME=VALUE&...} into a mutable map, in order. */
    public Map<String, String> options(String query, UnaryOperator<String> decoder) {
        Map<String, String> options = new LinkedHashMap<>();
        for (String option : query.split("&", -1)) {
            String[] pair = option.split("=", 2);
            if (pair.length == 2) {
                putOnce(options, pair[0], decoder.apply(pair[1]));
            } else if (!option.isEmpty()) {
                throw error.apply("Write each option as NAME=VALUE");
            }
        }
        return options;
    }

    /** Adds an option, and refuses one that already has another value. */
    public void putOnce(Map<String, String> options, String name, String value) {
        String earlier = options.put(name, value);
        if (earlier != null && !earlier.equals(value)) {
            throw error.apply("An option, the user or the password is given twice. Give each once");
        }
    }

    /** Reads {@code true} or {@code false}, in any case. */
    public boolean flag(String name, String value) {
        if (!value.matches("(?i)true|false")) {
            throw error.apply("The option " + name + " must be true or false");
        }
        return Boolean.parseBoolean(value);
    }

    /** Reads a port of up to five digits. */
    public int port(String digits) {
        int port = Integer.parseInt(digits);
        if (port < 1 || port > 65_535) {
            throw error.apply("A port must be from 1 to 65535");
        }
        return port;
    }

    /** Decodes percent escapes. A {@code +} stays a plus sign. */
    public String decode(String text) {
        if (STRAY_PERCENT.matcher(text).find()) {
            throw error.apply("Write a % that starts no escape as %25");
        }
        return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    }
}
