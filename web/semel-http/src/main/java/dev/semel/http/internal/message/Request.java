package dev.semel.http.internal.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import org.jspecify.annotations.Nullable;

/** A request without its body. The path and the query are as they were sent, still percent-encoded. */
public record Request(String method, String path, @Nullable String query, Headers headers) {

    /** Returns this request with a tenant that the application has named. The tenant is part of its credential. */
    public Request ofTenant(String tenant) {
        return new Request(method, path, query, headers.with(Headers.TENANT, URLEncoder.encode(tenant, UTF_8)));
    }

    /** Returns the method and the path. The query is left out because it may hold a secret. */
    @Override
    public String toString() {
        return method + " " + path;
    }
}
