package dev.semel.http.client;

import java.net.http.HttpRequest;

/** What a request's method promises about repeating it (RFC 9110, section 9.2). */
enum MethodKind {
    /** Has no effect, so its outcome is never unknown. */
    READ,
    /** Has the same effect however often it is sent. */
    IDEMPOTENT_WRITE,
    /** Takes effect each time, unless it has a key. */
    WRITE;

    static MethodKind of(HttpRequest request) {
        return switch (request.method()) {
            case "GET", "HEAD", "OPTIONS", "TRACE" -> READ;
            case "PUT", "DELETE" -> IDEMPOTENT_WRITE;
            default -> WRITE;
        };
    }

    boolean needsKey() {
        return this == WRITE;
    }
}
