package dev.semel.servlet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Response;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Translates between a container's requests and responses and those of the HTTP rules. */
final class Wire {
    private static final Set<String> SAFE_METHODS = Set.of("GET", "HEAD", "OPTIONS", "TRACE");

    private Wire() {}

    /** Whether the request's method promises that it has no effect. */
    static boolean isSafe(HttpServletRequest request) {
        return SAFE_METHODS.contains(request.getMethod());
    }

    /** The decoded path within the application, by which the container chose the servlet. */
    static String pathOf(HttpServletRequest request) {
        return request.getServletPath() + Objects.requireNonNullElse(request.getPathInfo(), "");
    }

    /** The path within the application, as it was sent. */
    static String rawPathOf(HttpServletRequest request) {
        String uri = request.getRequestURI();
        String context = request.getContextPath();
        return uri.startsWith(context) ? uri.substring(context.length()) : uri;
    }

    static void send(Response response, HttpServletResponse target) throws IOException {
        set(response.headers().without(ErrorPage.HEADER), target);
        if (response.headers().first(ErrorPage.HEADER) != null) {
            String message = new String(response.body().open().readAllBytes(), UTF_8);
            sendError(response.status(), message.isEmpty() ? null : message, target);
            return;
        }
        target.setStatus(response.status());
        if (response.body().size() > 0) {
            target.setContentLengthLong(response.body().size());
            response.body().open().transferTo(target.getOutputStream());
        }
    }

    static void sendError(int status, @Nullable String message, HttpServletResponse target) throws IOException {
        if (message == null) {
            target.sendError(status);
        } else {
            target.sendError(status, message);
        }
    }

    /** Sets these headers, in place of any with the same names. */
    static void set(Headers headers, HttpServletResponse target) {
        Set<String> seen = new HashSet<>();
        for (Map.Entry<String, String> field : headers.fields()) {
            if (seen.add(field.getKey().toLowerCase(Locale.ROOT))) {
                target.setHeader(field.getKey(), field.getValue());
            } else {
                target.addHeader(field.getKey(), field.getValue());
            }
        }
    }

    /** The text with all but printable ASCII percent-encoded. */
    static String ascii(String text) {
        StringBuilder ascii = new StringBuilder();
        for (byte unit : text.getBytes(UTF_8)) {
            if (unit >= ' ' && unit < 0x7f) {
                ascii.append((char) unit);
            } else {
                ascii.append('%').append(HexFormat.of().withUpperCase().toHexDigits(unit));
            }
        }
        return ascii.toString();
    }
}
