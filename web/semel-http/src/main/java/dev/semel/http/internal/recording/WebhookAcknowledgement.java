package dev.semel.http.internal.recording;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.http.StoredResponse;
import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.DecompressedBody;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Response;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The answer to a webhook that is delivered again. Anyone who knows an event's ID can get it, so it has only the
 * status, and the body only if that is a short phrase that means "received". Some senders require their own phrase,
 * such as {@code [accepted]} or {@code success}.
 */
public final class WebhookAcknowledgement {
    private static final int MAX_BYTES = 256;

    /** Also matches where a capital starts a word, as in {@code resultCode}. */
    private static final Pattern BETWEEN_WORDS = Pattern.compile("[\\s\\p{Punct}]+|(?<=[a-z])(?=[A-Z])");

    private static final Set<String> WORDS = Set.of("""
            0 00 000 0000 000000 1 200 201 202 204 8 accept accepted ack acknowledged already api callback cdata code
            complete completed confirm confirmed data desc description done duplicate encoding err errcode errmsg errno
            error event fail failed failure false handled hello ignored ipn is message msg no none notification null ok
            okay processed queued received resp response result ret retcode retmsg return rsp s standalone state status
            succeeded success successful successfully thank thanks tips true tsok utf version webhook xml yes you
            成功 接收成功""".split("\\s+"));

    private WebhookAcknowledgement() {}

    /** Returns the answer to a redelivery of the event that got this response. */
    public static Response of(StoredResponse stored) {
        Headers headers = new Headers(stored.headers());
        Headers replayed = Headers.NONE.with(Headers.REPLAYED, "true");
        Optional<byte[]> phrase =
                shortBody(headers, Body.of(stored.body())).filter(WebhookAcknowledgement::hasOnlyKnownWords);
        if (phrase.isEmpty()) {
            return new Response(stored.status(), replayed, Body.EMPTY);
        }
        String type = headers.first("Content-Type");
        return new Response(
                stored.status(), type == null ? replayed : replayed.with("Content-Type", type), Body.of(phrase.get()));
    }

    private static Optional<byte[]> shortBody(Headers headers, Body body) {
        if (body.size() > 2 * MAX_BYTES) {
            return Optional.empty();
        }
        Response response = new Response(200, headers, body);
        Optional<Response> plain = DecompressedBody.codingOf(headers).isEmpty()
                ? Optional.of(response)
                : ResponseCoding.unpack(response, MAX_BYTES, bytes -> true);
        return plain.map(Response::body).filter(it -> it.size() <= MAX_BYTES).map(Body::toArray);
    }

    private static boolean hasOnlyKnownWords(byte[] body) {
        return BETWEEN_WORDS
                .splitAsStream(new String(body, UTF_8))
                .allMatch(word -> word.isEmpty() || WORDS.contains(word.toLowerCase(Locale.ROOT)));
    }
}
