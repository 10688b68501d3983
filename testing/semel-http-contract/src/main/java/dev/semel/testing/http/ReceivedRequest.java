package dev.semel.testing.http;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;

/** A request as it reached a {@link Handler}. Immutable. */
public final class ReceivedRequest {
    private final String method;
    private final String target;
    private final HeaderFields headers;
    private final byte[] body;

    private ReceivedRequest(String method, String target, HeaderFields headers, byte[] body) {
        this.method = method;
        this.target = target;
        this.headers = headers;
        this.body = body;
    }

    /** Returns a request whose target is its path and query, still percent-encoded. */
    public static ReceivedRequest of(String method, String target, Map<String, List<String>> headers, byte[] body) {
        return new ReceivedRequest(method, target, HeaderFields.of(headers), body.clone());
    }

    /** Returns the method. */
    public String method() {
        return method;
    }

    /** Returns the path and the query, still percent-encoded. */
    public String target() {
        return target;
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

    @Override
    public String toString() {
        return method + " " + target;
    }
}
