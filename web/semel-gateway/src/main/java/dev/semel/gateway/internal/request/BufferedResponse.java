package dev.semel.gateway.internal.request;

import dev.semel.gateway.internal.transport.UpstreamResponse;
import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.Response;

/**
 * As much of a response as was buffered.
 *
 * @param whole if false, the rest of the body is still to be read from {@code incoming}
 */
record BufferedResponse(UpstreamResponse incoming, Body body, boolean whole) {

    Response response() {
        return new Response(incoming.status(), incoming.forwardedHeaders(), body);
    }
}
