package dev.semel.http.internal.recording;

import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.DecompressedBody;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.http.internal.message.Response;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongPredicate;

/** Gives a retry a body that it can read, although the response was compressed for the first request. */
public final class ResponseCoding {
    /** Marks a stored response that was compressed although its request named no coding. It is never sent. */
    static final String UNREQUESTED = "Semel-Coding-Unasked";

    private static final String ACCEPT = "Accept-Encoding";
    private static final String ANY = "*";
    private static final Set<String> READABLE =
            Set.of(DecompressedBody.GZIP, DecompressedBody.DEFLATE, DecompressedBody.IDENTITY);

    private ResponseCoding() {}

    /** Returns the request's headers, changed to accept only the codings that a replay can decompress. */
    public static Headers offerReadable(Headers request) {
        Set<String> offered = request.tokens(ACCEPT);
        boolean readable = true;
        for (String item : offered) {
            readable &= item.isEmpty() || READABLE.contains(nameIn(item));
        }
        if (readable) {
            return request;
        }
        List<String> codings = new ArrayList<>(List.of(DecompressedBody.GZIP, DecompressedBody.DEFLATE));
        codings.removeIf(coding -> !accepts(offered, coding));
        return request.without(ACCEPT)
                .with(ACCEPT, codings.isEmpty() ? DecompressedBody.IDENTITY : String.join(", ", codings));
    }

    /** Returns the headers to store for a response to this request. */
    static Headers toStore(Headers response, Headers request) {
        boolean unrequested = response.first("Content-Encoding") != null && request.first(ACCEPT) == null;
        return unrequested ? response.with(UNREQUESTED, "true") : response;
    }

    /**
     * Returns whether the retry cannot read a response with these headers. A retry that names no coding accepts none.
     */
    static boolean isUnreadable(Headers stored, Headers retry) {
        String coding = DecompressedBody.codingOf(stored);
        if (coding.isEmpty()) {
            return false;
        }
        return retry.first(ACCEPT) == null ? stored.first(UNREQUESTED) == null : !accepts(retry.tokens(ACCEPT), coding);
    }

    /**
     * Returns the response without its coding. Empty if that is unknown, or the body is damaged or unpacks to over the
     * limit.
     *
     * @param reserve reserves this many bytes, for both forms of the body together
     * @throws ProblemException if there is no such room
     */
    static Optional<Response> unpack(Response packed, int maxBytes, LongPredicate reserve) {
        Optional<DecompressedBody> unpacked =
                DecompressedBody.of(packed.body(), DecompressedBody.codingOf(packed.headers()), maxBytes);
        if (unpacked.isEmpty()) {
            return Optional.empty();
        }
        try (DecompressedBody content = unpacked.get()) {
            if (!reserve.test(packed.body().size() + content.size())) {
                throw ProblemException.overloaded();
            }
            Body.Builder body = new Body.Builder();
            InputStream bytes = content.open();
            while (body.size() < content.size()) {
                body.append(bytes.readNBytes(Body.BLOCK_BYTES));
            }
            Headers headers = packed.headers()
                    .without("Content-Encoding", "Content-MD5", "Content-Digest", "Repr-Digest", "Digest");
            return Optional.of(new Response(packed.status(), headers, body.build()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static boolean accepts(Set<String> offered, String coding) {
        boolean acceptsAny = false;
        for (String item : offered) {
            if (nameIn(item).equals(coding)) {
                return !isRefused(item);
            }
            acceptsAny |= nameIn(item).equals(ANY) && !isRefused(item);
        }
        return acceptsAny;
    }

    private static String nameIn(String item) {
        int parameters = item.indexOf(';');
        return DecompressedBody.normalizeCoding(parameters < 0 ? item : item.substring(0, parameters));
    }

    /** Returns whether the item's weight is zero. */
    private static boolean isRefused(String item) {
        int weight = item.indexOf("q=");
        return weight >= 0
                && item.substring(weight + 2).replace("0", "").replace(".", "").isBlank();
    }
}
