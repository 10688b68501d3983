package dev.semel.http.internal.recording;

import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.Digest;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Request;
import dev.semel.http.internal.message.Response;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;

/**
 * The header by which a refusal names the request that it refuses. A Semel in front can then distinguish a refusal of
 * its own request from one that the service got for another request, perhaps after it had acted.
 */
public final class RefusedHeader {
    private static final String HEADER = "Semel-Refused";

    private RefusedHeader() {}

    /** Adds the header if the response is one of this node's refusals. */
    public static Response nameIn(Response response, Request request) {
        return response.problem() == null ? response : named(response, request);
    }

    /** Adds the header to a refusal from elsewhere that is known to refuse this request. */
    public static Response named(Response response, Request request) {
        return new Response(
                response.status(),
                response.headers().without(HEADER).with(HEADER, nameOf(request)),
                response.body(),
                response.problem());
    }

    static boolean isNamedIn(Response response, Request request) {
        return nameOf(request).equals(response.headers().first(HEADER));
    }

    /** Digests both keys. A proxy forwards both unchanged, but a service's own call has another key, or only one. */
    private static String nameOf(Request request) {
        String keys = String.join(",", request.headers().all("Idempotency-Key")) + "\n"
                + String.join(",", request.headers().all(Headers.DOWNSTREAM_KEY));
        return HexFormat.of().formatHex(Digest.of(Body.of(keys.getBytes(StandardCharsets.UTF_8))));
    }
}
