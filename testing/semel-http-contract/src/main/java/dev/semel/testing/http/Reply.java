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

    /** A response with no headers and this body in UTF-8. */
    public static Reply of(int status, String body) {
        return new Reply(status, HeaderFields.NONE, body.getBytes(StandardCharsets.UTF_8));
    }

    /** A response with no headers and a copy of this body. */
    public static Reply of(int status, byte[] body) {
        return new Reply(status, HeaderFields.NONE, body.clone());
    }

    /** This response with one more header. */
    public Reply with(String name, String value) {
        return new Reply(status, headers.with(name, value), body);
    }

    /** The status. */
    public int status() {
        return status;
    }

    /** Every header, with repeated ones apart and in their order. */
    public List<Map.Entry<String, String>> headers() {
        return headers.list();
    }

    /** The values of the headers with this name, in any case. */
    public List<String> headers(String name) {
        return headers.values(name);
    }

    /** A copy of the body. */
    public byte[] body() {
        return body.clone();
    }

    /** The body as UTF-8. */
    public String text() {
        return new String(body, StandardCharsets.UTF_8);
    }

    /**
     * The response in a few words, to compare in an assertion: {@code "201"}, {@code "201 replayed"}, or for a problem
     * its status and code, as in {@code "422 key-reused"}.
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
