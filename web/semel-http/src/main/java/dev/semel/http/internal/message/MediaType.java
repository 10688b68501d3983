package dev.semel.http.internal.message;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A normalized {@code Content-Type}. It ignores case, white space, quotes, the order of parameters, the punctuation of
 * the charset's name, and {@code charset=utf-8}.
 *
 * @param essence the type and subtype; empty without the header; the whole value if that is malformed
 */
public record MediaType(String essence, SortedMap<String, String> parameters) {
    private static final String TOKEN = "[-!#$%&'*+.^_`|~0-9A-Za-z]++";
    private static final Pattern ESSENCE = Pattern.compile(TOKEN + "/" + TOKEN);
    private static final Pattern PARAMETER = Pattern.compile(
            "\\s*+;\\s*+(?:(" + TOKEN + ")\\s*+=\\s*+(?:\"((?:[^\"\\\\]++|\\\\.)*+)\"|([^\\s;\",]++)))?");
    private static final Pattern ESCAPE = Pattern.compile("\\\\(.)");
    private static final int MAX_LENGTH = 1024;

    public static MediaType of(Headers headers) {
        List<String> all = headers.all("Content-Type");
        String value = all.size() == 1 ? all.get(0) : String.join(",", new LinkedHashSet<>(all));
        MediaType malformed = new MediaType(value, new TreeMap<>());
        Matcher essence = ESSENCE.matcher(value);
        if (value.length() > MAX_LENGTH || !essence.lookingAt()) {
            return malformed;
        }
        SortedMap<String, String> parameters = new TreeMap<>();
        Matcher parameter = PARAMETER.matcher(value);
        for (int at = essence.end(); at < value.length(); at = parameter.end()) {
            if (!parameter.region(at, value.length()).lookingAt() || !add(parameter, parameters)) {
                return malformed;
            }
        }
        parameters.remove("charset", "utf8");
        return new MediaType(essence.group().toLowerCase(Locale.ROOT), parameters);
    }

    /** Adds a parameter. Returns false if it contradicts an earlier one. */
    private static boolean add(Matcher parameter, Map<String, String> parameters) {
        if (parameter.group(1) == null) {
            return true;
        }
        String name = parameter.group(1).toLowerCase(Locale.ROOT);
        String quoted = parameter.group(2);
        String value =
                quoted == null ? parameter.group(3) : ESCAPE.matcher(quoted).replaceAll("$1");
        if (name.equals("charset")) {
            value = value.replace("-", "").replace("_", "").toLowerCase(Locale.ROOT);
        }
        String earlier = parameters.put(name, value);
        return earlier == null || earlier.equals(value);
    }

    /** Returns whether the body claims to be JSON in UTF-8. */
    public boolean isJson() {
        return (essence.endsWith("/json") || essence.endsWith("+json")) && !parameters.containsKey("charset");
    }

    /** Returns whether the body claims to be a URL-encoded form. */
    public boolean isForm() {
        return essence.equals("application/x-www-form-urlencoded");
    }

    public boolean isMultipart() {
        return essence.startsWith("multipart/") && parameters.containsKey("boundary");
    }

    public MediaType withoutBoundary() {
        SortedMap<String, String> rest = new TreeMap<>(parameters);
        rest.remove("boundary");
        return new MediaType(essence, rest);
    }
}
