package dev.semel.gateway.internal.config;

import static dev.semel.gateway.internal.config.SettingChecks.require;

import dev.semel.http.internal.message.Headers;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The gateway's own headers for a resolver. Their values are secrets, so no error and no text here has one. */
public record ResolverHeaders(Headers headers) {
    public static final ResolverHeaders NONE = new ResolverHeaders(Headers.NONE);

    private static final int MAX_HEADERS = 16;
    private static final int MAX_LENGTH = 8 * 1024;
    private static final Pattern RESERVED = Pattern.compile(
            "(?i)host|connection|keep-alive|te|upgrade|expect|(content|transfer|accept)-encoding|content-length|semel-downstream-key");

    public static ResolverHeaders of(Map<String, String> values) {
        require(values.size() <= MAX_HEADERS, "A resolver can have at most " + MAX_HEADERS + " headers");
        Headers headers = Headers.NONE;
        for (Map.Entry<String, String> header : values.entrySet()) {
            String name = header.getKey();
            String value = header.getValue().strip();
            require(
                    Headers.isName(name) && name.length() <= 100,
                    "A header's name is 1 to 100 letters, digits and dashes");
            require(!RESERVED.matcher(name).matches(), "The header " + name + " is the gateway's to set. Leave it out");
            require(headers.first(name) == null, "A header is given twice. Give it once");
            require(
                    !value.isEmpty()
                            && value.length() <= MAX_LENGTH
                            && value.chars().allMatch(c -> c >= ' ' && c <= '~'),
                    "A header's value is 1 to " + MAX_LENGTH + " characters of printable ASCII, on one line");
            headers = headers.with(name, value);
        }
        return new ResolverHeaders(headers);
    }

    /** Splits lines of the form {@code NAME: VALUE}. */
    static Map<String, String> parse(String... lines) {
        Map<String, String> values = new LinkedHashMap<>();
        for (String line : lines) {
            String[] parts = line.split(":", 2);
            require(parts.length == 2, "Give a header as 'NAME: VALUE', in quotes");
            require(values.put(parts[0], parts[1]) == null, "A header is given twice. Give it once");
        }
        return values;
    }

    public boolean isEmpty() {
        return headers.fields().isEmpty();
    }

    /** Returns the others with these headers, in place of any with the same names. */
    public Headers addTo(Headers others) {
        Headers all = others;
        for (Map.Entry<String, String> field : headers.fields()) {
            all = all.without(field.getKey()).with(field.getKey(), field.getValue());
        }
        return all;
    }

    @Override
    public String toString() {
        return headers.fields().stream().map(field -> field.getKey() + ": ***").collect(Collectors.joining(", "));
    }
}
