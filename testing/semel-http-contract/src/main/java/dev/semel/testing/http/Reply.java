package dev.semel.testing.http;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A response, as a {@link Handler} gives it or a {@link Sender} got it. Immutable. */
public final class Reply {
    private static final Pattern CODE = Pattern.compile("\"code\"\\s*:\\s*\"([^\"]*)\"");
    private static final int MAX_SHOWN_BYTES = 300;

    private final int status;
    private final HeaderFields headers;
    private final byte[] body;

    Reply(int status, HeaderFields headers, byte[] body) {
        this.status = status;
        this.headers = headers;
        this.body = body;
    }

    /** Returns a response with no headers and this body in UTF-8. */
    public static Reply of(int status, String body) {
        return new Reply(status, HeaderFields.NONE, body.getBytes(StandardCharsets.UTF_8));
    }

    /** Returns a response with no headers and a copy of this body. */
    public static Reply of(int status, byte[] body) {
        return new Reply(status, HeaderFields.NONE, body.clone());
    }

    /** Returns this response with one more header. */
    public Reply with(String name, String value) {
        return new Reply(status, headers.with(name, value), body);
    }

    /** Returns the status. */
    public int status() {
        return status;
    }

    /** Returns every header in its order, with one entry for each value. */
    public List<Map.Entry<String, String>> headers() {
        return headers.list();
    }

    /** Returns the values of the headers with this name, in any case. */
    public List<String> headers(String name) {
        return headers.values(name);
    }

    /** Returns a copy of the body. */
    public byte[] body() {
        return body.clone();
    }

    /** Returns the body as UTF-8. */
    public String text() {
        return new String(body, StandardCharsets.UTF_8);
    }

    /**
     * Returns the response in a few words, to compare in an assertion: {@code "201"}, {@code "201 replayed"}, or for a
     * problem its status and code, as in {@code "422 key-reused"}.
     */
    public String summary() {
        String summary = Integer.toString(status);
        if (headers("Content-Type").stream().anyMatch(type -> type.startsWith("application/problem+json"))) {
            Matcher code = CODE.matcher(text());
            summary += code.find() ? " " + code.group(1) : "";
        }
        return headers("Idempotent-Replayed").equals(List.of("true")) ? summary + " replayed" : summary;
    }

    @Override
    public String toString() {
        return summary() + " " + new String(body, 0, Math.min(body.length, MAX_SHOWN_BYTES), StandardCharsets.UTF_8);
    }
}
