package dev.semel.http.internal;

import org.jspecify.annotations.Nullable;

/** A request without its body. The path and the query are as they were sent, still percent-encoded. */
public record Request(String method, String path, @Nullable String query, Headers headers) {

    /** The method and the path. The query is left out because it may hold a secret. */
    @Override
    public String toString() {
        return method + " " + path;
    }
}
