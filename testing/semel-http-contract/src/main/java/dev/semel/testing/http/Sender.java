package dev.semel.testing.http;

import java.io.ByteArrayInputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A request that a test can send as often as it likes. Immutable: each method returns a changed copy. */
public final class Sender {
    /** Long enough for a machine under heavy load. */
    static final Duration TIMEOUT = Duration.ofSeconds(60);

    private static final HttpClient CLIENT = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    private final String method;
    private final URI url;
    private final HeaderFields headers;
    private final BodyPublisher body;

    private Sender(String method, URI url, HeaderFields headers, BodyPublisher body) {
        this.method = method;
        this.url = url;
        this.headers = headers;
        this.body = body;
    }

    /** Returns a request with no headers and no body. */
    public static Sender of(String method, URI url) {
        return new Sender(method, url, HeaderFields.NONE, BodyPublishers.noBody());
    }

    /** Adds an {@code Idempotency-Key} header. */
    public Sender key(String key) {
        return with("Idempotency-Key", key);
    }

    /** Adds a header. */
    public Sender with(String name, String value) {
        return new Sender(method, url, headers.with(name, value), body);
    }

    /** Sets the body and adds its media type. */
    public Sender json(String json) {
        return with("Content-Type", "application/json").body(json);
    }

    /** Sets the body, in UTF-8. */
    public Sender body(String text) {
        return body(text.getBytes(StandardCharsets.UTF_8));
    }

    /** Sets the body. */
    public Sender body(byte[] bytes) {
        return new Sender(method, url, headers, BodyPublishers.ofByteArray(bytes.clone()));
    }

    /** Sets a body that is sent in chunks, without its length. */
    public Sender chunked(byte[] bytes) {
        byte[] copy = bytes.clone();
        return new Sender(method, url, headers, BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(copy)));
    }

    /** Sends the request and waits up to a minute for the whole response. */
    public Reply send() {
        return sendAsync().join();
    }

    /** Sends the request without waiting. */
    public CompletableFuture<Reply> sendAsync() {
        HttpRequest.Builder request = HttpRequest.newBuilder(url).method(method, body);
        headers.list().forEach(field -> request.header(field.getKey(), field.getValue()));
        return CLIENT.sendAsync(request.build(), BodyHandlers.ofByteArray())
                .thenApply(response -> new Reply(
                        response.statusCode(),
                        HeaderFields.of(response.headers().map()),
                        response.body()))
                .orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    }
}
