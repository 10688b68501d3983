package dev.semel.http.client;

import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Json;
import java.net.http.HttpHeaders;
import java.net.http.HttpResponse;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A server's answer, held in memory. Immutable. */
public final class Reply {
    private static final Pattern CHARSET = Pattern.compile("(?i);\\s*charset=\"?([a-z0-9][\\w.:+-]*)");
    private static final HttpHeaders NO_HEADERS = HttpHeaders.of(Map.of(), (name, value) -> true);

    private final int status;
    private final HttpHeaders headers;
    private final byte @Nullable [] body;
    private final boolean replayed;

    private Reply(int status, HttpHeaders headers, byte @Nullable [] body, boolean replayed) {
        this.status = status;
        this.headers = headers;
        this.body = body;
        this.replayed = replayed;
    }

    /**
     * Returns the answer that a {@link StatusQuery} has found.
     *
     * @throws IllegalArgumentException unless the status is from 200 to 599
     */
    public static Reply of(int status, byte[] body) {
        return of(status, NO_HEADERS, body);
    }

    /** Does the same as {@link #of(int, byte[])}, with headers. */
    public static Reply of(int status, HttpHeaders headers, byte[] body) {
        if (status < 200 || status > 599) {
            throw new IllegalArgumentException("A final HTTP status is from 200 to 599, but was " + status);
        }
        return new Reply(status, Objects.requireNonNull(headers, "headers"), body.clone(), true);
    }

    static Reply received(HttpResponse.ResponseInfo head, byte @Nullable [] body) {
        boolean replayed =
                head.headers().firstValue(Headers.REPLAYED).orElse("").equalsIgnoreCase("true");
        return new Reply(head.statusCode(), head.headers(), body, replayed);
    }

    /** Returns the status and location of a first answer that the server did not store. */
    Reply asFirstAnswer(int firstStatus) {
        HttpHeaders location = HttpHeaders.of(headers.map(), (name, value) -> name.equalsIgnoreCase("Location"));
        return new Reply(firstStatus, location, null, true);
    }

    /** Returns the status code. For Semel's {@code response-not-stored}, it is that of the first answer. */
    public int status() {
        return status;
    }

    /** Returns the headers. For Semel's {@code response-not-stored}, only {@code Location} is left. */
    public HttpHeaders headers() {
        return headers;
    }

    /** Returns whether this is an earlier try's recorded answer, from a replay or from a status query. */
    public boolean isReplayed() {
        return replayed;
    }

    /** Returns false if the body is missing: it was not stored, was over the client's limit, or was cut off. */
    public boolean isComplete() {
        return body != null;
    }

    /**
     * Returns a copy of the body.
     *
     * @throws IllegalStateException unless the reply {@linkplain #isComplete() is complete}
     */
    public byte[] body() {
        return bytes().clone();
    }

    /** Returns a top-level member of a body that is a JSON object, or the empty string. */
    String member(String name) {
        return isComplete() ? Json.member(Body.of(bytes()), name) : "";
    }

    /**
     * Returns the body in the charset that {@code Content-Type} names, or else in UTF-8.
     *
     * @throws IllegalStateException unless the reply {@linkplain #isComplete() is complete}
     */
    public String text() {
        Matcher named = CHARSET.matcher(headers.firstValue("Content-Type").orElse(""));
        boolean known = named.find() && Charset.isSupported(named.group(1));
        return new String(bytes(), known ? Charset.forName(named.group(1)) : StandardCharsets.UTF_8);
    }

    private byte[] bytes() {
        if (body == null) {
            throw new IllegalStateException("The server answered " + status + ", but the body was not kept, was over "
                    + "maxReplyBytes or broke off. Check isComplete() first.");
        }
        return body;
    }

    @Override
    public String toString() {
        return status + (replayed ? ", replayed" : "") + (body == null ? ", without its body" : "");
    }
}
