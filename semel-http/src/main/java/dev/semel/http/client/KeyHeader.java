package dev.semel.http.client;

import java.net.http.HttpRequest;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Puts a key in a request's header, and finds one that is already there. */
final class KeyHeader {
    private static final Pattern KEY = Pattern.compile("[ -~]{1,255}");
    private static final Pattern NEEDS_QUOTES = Pattern.compile("[ \",]");

    private final String name;

    KeyHeader(String name) {
        // The JDK refuses malformed and reserved names; better now than at the first request.
        HttpRequest.newBuilder().header(name, "key");
        this.name = name;
    }

    Optional<String> in(HttpRequest request) {
        List<String> values = request.headers().allValues(name);
        if (values.size() > 1) {
            throw new IllegalArgumentException("The request has " + values.size() + " " + name + " headers; send one.");
        }
        return values.stream().findFirst().map(KeyHeader::unquote);
    }

    HttpRequest add(HttpRequest request, String key) {
        if (key.isBlank() || !KEY.matcher(key).matches()) {
            throw new IllegalArgumentException(
                    "A key must be 1 to 255 characters of printable ASCII, and not blank. A UUID will do.");
        }
        Optional<String> present = in(request);
        if (present.isEmpty()) {
            return HttpRequest.newBuilder(request, (header, value) -> true)
                    .header(name, quoteIfNeeded(key))
                    .build();
        }
        if (!present.get().equals(key)) {
            throw new IllegalArgumentException("The request already has another key in " + name + "; give only one.");
        }
        return request;
    }

    /** Bare where possible, because most APIs would take the quotes for part of the key. */
    private static String quoteIfNeeded(String key) {
        return NEEDS_QUOTES.matcher(key).find() ? '"' + key.replaceAll("[\\\\\"]", "\\\\$0") + '"' : key;
    }

    /** Reads an RFC 9651 String, and ignores any parameters after it. */
    private static String unquote(String value) {
        if (!value.startsWith("\"")) {
            return value;
        }
        StringBuilder key = new StringBuilder();
        boolean escaped = false;
        for (int i = 1; i < value.length(); i++) {
            char c = value.charAt(i);
            if (c == '"' && !escaped) {
                return key.toString();
            }
            escaped = c == '\\' && !escaped;
            if (!escaped) {
                key.append(c);
            }
        }
        throw new IllegalArgumentException("The key in the request's header opens a quote and does not close it.");
    }

    @Override
    public String toString() {
        return name;
    }
}
