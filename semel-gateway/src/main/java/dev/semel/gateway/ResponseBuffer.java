package dev.semel.gateway;

import dev.semel.http.internal.Body;
import io.vertx.core.Future;
import java.time.Duration;

/**
 * Buffers one response within its limit and the budget. The request has run by now and cannot be refused, so the
 * response waits for room, and only when none comes is it left to stream without being stored.
 */
final class ResponseBuffer {
    /** The buffer, the encoded response and the record that holds it exist at the same time. */
    private static final int COPIES = 3;

    /**
     * A response of unknown length reserves this much, and beyond it the whole limit at once. If it grew bit by bit,
     * many could fill the budget between them and each wait for the others.
     */
    private static final int FIRST_RESERVATION = 256 * 1024;

    private static final Duration POLL = Duration.ofMillis(20);

    private final Loop loop;
    private final Budget.Share share;
    private final long limit;
    private final Duration patience;
    private final Body.Builder body = new Body.Builder();
    private boolean whole;
    private boolean stopped;

    ResponseBuffer(Loop loop, Budget.Share share, int limit, Duration patience) {
        this.loop = loop;
        this.share = share;
        // However low the limit, a small response is read whole, because it may be a refusal from further in.
        this.limit = Math.max(limit, Budget.FREE_RESPONSE_BYTES);
        this.patience = patience;
    }

    Future<BufferedResponse> read(Incoming incoming) {
        long deadline = System.nanoTime() + patience.toNanos();
        long declared = incoming.neverHasBody() ? 0 : incoming.length();
        return Loop.repeat(() -> step(incoming.body(), declared, deadline))
                .map(read -> new BufferedResponse(incoming, body.build(), whole));
    }

    /** Takes no more of the budget. */
    void stop() {
        stopped = true;
    }

    private Future<Boolean> step(Chunks chunks, long declared, long deadline) {
        long size = Math.max(declared, body.size());
        if (stopped || size > limit) {
            return Future.succeededFuture(false);
        }
        if (size > Budget.FREE_RESPONSE_BYTES && !share.growTo(COPIES * reservation(declared))) {
            return deadline - System.nanoTime() > 0 ? loop.pause(POLL).map(true) : Future.succeededFuture(false);
        }
        return chunks.next().map(piece -> {
            piece.ifPresent(bytes -> body.append(bytes.getBytes()));
            whole = piece.isEmpty();
            return !whole;
        });
    }

    private long reservation(long declared) {
        if (declared >= 0) {
            return declared;
        }
        return body.size() <= FIRST_RESERVATION ? Math.min(FIRST_RESERVATION, limit) : limit;
    }
}
