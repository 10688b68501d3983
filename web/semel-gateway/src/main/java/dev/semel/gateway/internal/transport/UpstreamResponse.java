package dev.semel.gateway.internal.transport;

import dev.semel.http.internal.message.Headers;
import io.vertx.core.http.HttpClientResponse;

/** A server's response whose body may still be arriving. */
public record UpstreamResponse(HttpClientResponse head, Headers headers, BodyReader body) {

    /** Returns the {@code Content-Length}, or -1. The HTTP decoder has already refused a malformed one. */
    public static long lengthIn(Headers headers) {
        String length = headers.first("Content-Length");
        return length == null || headers.first("Transfer-Encoding") != null ? -1 : Long.parseLong(length);
    }

    public int status() {
        return head.statusCode();
    }

    public long length() {
        return lengthIn(headers);
    }

    public boolean neverHasBody() {
        return status() == 204 || status() == 304;
    }

    /** Returns the headers to give the client. */
    public Headers forwardedHeaders() {
        return length() < 0 ? headers.endToEnd().without("Content-Length") : headers.endToEnd();
    }
}
