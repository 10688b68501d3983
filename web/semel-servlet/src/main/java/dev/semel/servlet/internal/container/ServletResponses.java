package dev.semel.servlet.internal.container;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Response;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes a response of the HTTP rules to a container's response. */
public final class ServletResponses {
    /** Holds the ID of a {@code sendError} page in a stored response. It is never sent. */
    public static final String ERROR_PAGE_HEADER = "Semel-Error-Page";

    private ServletResponses() {}

    public static void send(Response response, HttpServletResponse target) throws IOException {
        setHeaders(response.headers().without(ERROR_PAGE_HEADER), target);
        if (response.headers().first(ERROR_PAGE_HEADER) != null) {
            String message = new String(response.body().toArray(), UTF_8);
            sendError(response.status(), message.isEmpty() ? null : message, target);
            return;
        }
        target.setStatus(response.status());
        if (response.body().size() > 0) {
            target.setContentLengthLong(response.body().size());
            response.body().open().transferTo(target.getOutputStream());
        }
    }

    public static void sendError(int status, @Nullable String message, HttpServletResponse target) throws IOException {
        if (message == null) {
            target.sendError(status);
        } else {
            target.sendError(status, message);
        }
    }

    /** Sets these headers, in place of any with the same names. */
    public static void setHeaders(Headers headers, HttpServletResponse target) {
        Set<String> seen = new HashSet<>();
        for (Map.Entry<String, String> field : headers.fields()) {
            if (seen.add(field.getKey().toLowerCase(Locale.ROOT))) {
                target.setHeader(field.getKey(), field.getValue());
            } else {
                target.addHeader(field.getKey(), field.getValue());
            }
        }
    }

    /** Percent-encodes all characters except printable ASCII. */
    public static String escapeToAscii(String text) {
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
