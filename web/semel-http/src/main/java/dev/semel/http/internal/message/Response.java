package dev.semel.http.internal.message;

import org.jspecify.annotations.Nullable;

/**
 * A buffered response.
 *
 * @param problem which of this node's own refusals it is, if it is one
 */
public record Response(
        int status, Headers headers, Body body, @Nullable Problem problem) {
    /** Creates a response that is not one of this node's refusals. */
    public Response(int status, Headers headers, Body body) {
        this(status, headers, body, null);
    }
}
