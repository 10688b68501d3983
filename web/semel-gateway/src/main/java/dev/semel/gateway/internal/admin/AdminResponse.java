package dev.semel.gateway.internal.admin;

import dev.semel.NotInDoubtException;
import dev.semel.RefusedException;
import dev.semel.TooEarlyException;
import dev.semel.internal.admin.RecordAdmin.ResolutionUnknownException;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;
import org.slf4j.LoggerFactory;

/** A response of the admin port. */
record AdminResponse(int status, String type, Buffer body) {
    /** Forbids inline code, content from other origins, frames, and scripts that turn text into markup. */
    private static final String CONTENT_SECURITY_POLICY =
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
                    + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
                    + " require-trusted-types-for 'script'; trusted-types 'none'";

    static AdminResponse text(int status, String line) {
        return new AdminResponse(status, "text/plain; charset=utf-8", Buffer.buffer(line + "\n"));
    }

    static AdminResponse json(JsonObject json) {
        return new AdminResponse(200, "application/json", json.toBuffer());
    }

    static AdminResponse file(String name, String type) {
        try (InputStream in = Objects.requireNonNull(AdminResponse.class.getResourceAsStream(name), name)) {
            return new AdminResponse(200, type + "; charset=utf-8", Buffer.buffer(in.readAllBytes()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static AdminResponse error(Throwable failure) {
        int status = statusOf(failure);
        if (status == 500) {
            LoggerFactory.getLogger(AdminPort.class).warn("A request to the admin port failed", failure);
        }
        String message = status == 500 ? "The request failed. The gateway's log says why" : failure.getMessage();
        return json(JsonObject.of("error", message)).withStatus(status);
    }

    private static int statusOf(Throwable failure) {
        if (failure instanceof AdminRequestException refused) {
            return refused.status();
        }
        if (failure instanceof NotInDoubtException || failure instanceof TooEarlyException) {
            return 409;
        }
        if (failure instanceof RefusedException || failure instanceof ResolutionUnknownException) {
            return 503;
        }
        return failure instanceof IllegalArgumentException ? 400 : 500;
    }

    AdminResponse withStatus(int other) {
        return new AdminResponse(other, type, body);
    }

    void writeTo(HttpServerResponse response) {
        if (status == 401) {
            response.putHeader("WWW-Authenticate", "Bearer");
        }
        response.setStatusCode(status)
                .putHeader("Content-Type", type)
                .putHeader("Cache-Control", "no-store")
                .putHeader("Content-Security-Policy", CONTENT_SECURITY_POLICY)
                .putHeader("Cross-Origin-Resource-Policy", "same-origin")
                .putHeader("X-Content-Type-Options", "nosniff")
                .end(body);
    }
}
