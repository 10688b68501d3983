package dev.semel.http.internal;

import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import java.util.function.LongPredicate;

/** A stored response on its way to one retry. */
public record Replay(StoredResponse stored, Request retry) {

    /** Whether the body must be unpacked for this retry, which takes time in proportion to its size. */
    public boolean needsUnpacking() {
        return stored.isReplayable()
                && stored.body().hasRemaining()
                && ResponseCoding.isUnreadable(new Headers(stored.headers()), retry.headers());
    }

    /**
     * The first response in a coding that the retry accepts, or {@code response-not-stored}.
     *
     * @param room reserves this many bytes, if the body is unpacked
     * @throws Refusal if there is no such room
     */
    public Response response(HttpRules rules, LongPredicate room) {
        Response replay = Replies.replay(stored);
        if (!needsUnpacking()) {
            return replay;
        }
        return ResponseCoding.unpack(replay, rules.maxResponseBytes(), room)
                .orElseGet(() ->
                        retry.headers().first("Accept-Encoding") == null ? replay : Replies.notAcceptable(replay));
    }
}
