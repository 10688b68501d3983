package dev.semel.servlet.internal.buffer;

import dev.semel.http.internal.message.Headers;
import dev.semel.servlet.internal.container.ServletResponses;
import jakarta.servlet.http.HttpServletResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Separates the headers that a handler set from those that earlier filters set. Those belong to one request, as a trace
 * ID does, and the filters set them again for a retry.
 */
public final class HeaderChanges {
    private final HttpServletResponse response;
    private final Map<String, List<String>> before;
    private @Nullable Locale locale;

    HeaderChanges(HttpServletResponse response) {
        this(response, snapshot(response));
    }

    private HeaderChanges(HttpServletResponse response, Map<String, List<String>> before) {
        this.response = response;
        this.before = before;
    }

    /** Counts the earlier filters' headers as well. */
    public static HeaderChanges all(HttpServletResponse response) {
        return new HeaderChanges(response, Map.of());
    }

    /** Remembers the language, because Tomcat does not show it as a header until it sends the response. */
    public void setLocale(@Nullable Locale locale) {
        this.locale = locale;
    }

    public Headers changed() {
        Map<String, List<String>> now = snapshot(response);
        now.entrySet().removeIf(header -> header.getValue().equals(before.get(header.getKey())));
        if (response.getContentType() != null) {
            now.put("Content-Type", List.of(response.getContentType()));
        }
        if (locale != null) {
            now.putIfAbsent("Content-Language", List.of(locale.toLanguageTag()));
        }
        return fields(now);
    }

    void undo() {
        if (!response.isCommitted()) {
            response.reset();
            ServletResponses.setHeaders(fields(before), response);
        }
    }

    private static Map<String, List<String>> snapshot(HttpServletResponse response) {
        Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (String name : response.getHeaderNames()) {
            headers.put(name, List.copyOf(response.getHeaders(name)));
        }
        return headers;
    }

    /** Escapes a value that HTTP cannot carry, as a container would, so that the response can still be stored. */
    private static Headers fields(Map<String, List<String>> headers) {
        List<Map.Entry<String, String>> fields = new ArrayList<>();
        headers.forEach((name, values) -> {
            if (Headers.isName(name)) {
                values.forEach(value -> fields.add(
                        Map.entry(name, Headers.isValue(value) ? value : ServletResponses.escapeToAscii(value))));
            }
        });
        return new Headers(fields);
    }
}
