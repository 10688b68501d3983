package dev.semel.gateway.internal.request;

import dev.semel.gateway.internal.transport.BodyReader;
import dev.semel.gateway.internal.transport.EventLoop;
import dev.semel.gateway.internal.transport.UpstreamResponse;
import dev.semel.http.internal.limit.MemoryBudget;
import dev.semel.http.internal.message.Body;
import io.vertx.core.Future;
import java.time.Duration;

/**
 * Buffers one response within its limit and the budget. The request has run by now and cannot be refused, so the
 * response waits for room, and only when none comes is it left to stream without being stored.
 */
final class ResponseBuffer {
    /** The buffer, the encoded response and the record that holds it exist at the same time. */
    private static final int COPIES = 3;

    private static final int MODEST_BYTES = 256 * 1024;

    private static final Duration POLL = Duration.ofMillis(20);

    private final EventLoop loop;
    private final MemoryBudget.Share share;
    private final long limit;
    private final Duration patience;
    private final Body.Builder body = new Body.Builder();
    private boolean whole;
    private boolean stopped;

    ResponseBuffer(EventLoop loop, MemoryBudget.Share share, int limit, Duration patience) {
        this.loop = loop;
        this.share = share;
        // However low the limit, a small response is read whole, because it may be a refusal from further in.
        this.limit = Math.max(limit, MemoryBudget.FREE_RESPONSE_BYTES);
        this.patience = patience;
    }

    Future<BufferedResponse> read(UpstreamResponse incoming) {
        long deadline = System.nanoTime() + patience.toNanos();
        long declared = incoming.neverHasBody() ? 0 : incoming.length();
        return EventLoop.repeat(() -> step(incoming.body(), declared, deadline))
                .map(read -> new BufferedResponse(incoming, body.build(), whole));
    }

    /** Takes no more of the budget. */
    void stop() {
        stopped = true;
    }

    private Future<Boolean> step(BodyReader chunks, long declared, long deadline) {
        long size = Math.max(declared, body.size());
        if (stopped || size > limit) {
            return Future.succeededFuture(false);
        }
        if (size > MemoryBudget.FREE_RESPONSE_BYTES && !reserve(declared)) {
            return deadline - System.nanoTime() > 0 ? loop.pause(POLL).map(true) : Future.succeededFuture(false);
        }
        return chunks.next().map(piece -> {
            piece.ifPresent(bytes -> body.append(bytes.getBytes()));
            whole = piece.isEmpty();
            return !whole;
        });
    }

    /**
     * If responses of unknown length grew bit by bit, many could fill the budget between them and each wait for the
     * others. So one takes a modest share, and only while it could still finish, and then all that it may need.
     */
    private boolean reserve(long declared) {
        if (declared >= 0) {
            return share.growTo(COPIES * declared);
        }
        long most = Math.min(COPIES * limit, share.largest());
        return body.size() <= MODEST_BYTES
                ? share.growTo(COPIES * Math.min(MODEST_BYTES, limit), most)
                : share.growTo(Math.max(most, COPIES * body.size()));
    }
}
