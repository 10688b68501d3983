package dev.semel.gateway.internal.request;

import dev.semel.gateway.internal.transport.BodyReader;
import dev.semel.gateway.internal.transport.EventLoop;
import dev.semel.gateway.internal.transport.Futures;
import dev.semel.gateway.internal.transport.UpstreamResponse;
import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.MemoryBudget;
import dev.semel.http.internal.message.Response;
import io.vertx.core.Future;
import java.time.Duration;

/**
 * Buffers one response within its limit and the budget. The request has already run and cannot be refused, so the
 * response waits for memory. If it gets none in time, it is streamed and not stored.
 */
final class ResponseBuffer {
    /** The buffer, the encoded response and the record that holds it exist at the same time. */
    private static final int COPIES = 3;

    private static final int FIRST_SHARE_BYTES = 256 * 1024;

    private static final Duration POLL = Duration.ofMillis(20);

    private final EventLoop loop;
    private final MemoryBudget.Share share;
    private final long limit;
    private final Duration memoryTimeout;
    private final Body.Builder body = new Body.Builder();
    private boolean whole;
    private boolean stopped;

    ResponseBuffer(EventLoop loop, MemoryBudget.Share share, int limit, Duration memoryTimeout) {
        this.loop = loop;
        this.share = share;
        // However low the limit, a small response is read whole, because it may be the refusal of another Semel behind
        // this one.
        this.limit = Math.max(limit, MemoryBudget.FREE_RESPONSE_BYTES);
        this.memoryTimeout = memoryTimeout;
    }

    Future<BufferedResponse> read(UpstreamResponse response) {
        long deadline = System.nanoTime() + memoryTimeout.toNanos();
        long declared = response.neverHasBody() ? 0 : response.length();
        return Futures.then(
                Futures.repeat(() -> step(response.body(), declared, deadline)),
                read -> Future.succeededFuture(new BufferedResponse(response, body.build(), whole)));
    }

    /** Takes no more of the budget. */
    void stop() {
        stopped = true;
    }

    private Future<Boolean> step(BodyReader reader, long declared, long deadline) {
        long size = Math.max(declared, body.size());
        if (stopped || size > limit) {
            return Future.succeededFuture(false);
        }
        if (size > MemoryBudget.FREE_RESPONSE_BYTES && !reserve(declared)) {
            return deadline - System.nanoTime() > 0 ? loop.pause(POLL).map(true) : Future.succeededFuture(false);
        }
        return Futures.then(reader.next(), piece -> {
            piece.ifPresent(bytes -> body.append(bytes.getBytes()));
            whole = piece.isEmpty();
            return Future.succeededFuture(!whole);
        });
    }

    /**
     * If responses of unknown length grew bit by bit, many could fill the budget between them and each wait for the
     * others. So each first takes a small share, and only if its largest size would still fit. Then it takes all it may
     * need.
     */
    private boolean reserve(long declared) {
        if (declared >= 0) {
            return share.growTo(COPIES * declared);
        }
        long max = Math.min(COPIES * limit, share.maxSize());
        return body.size() <= FIRST_SHARE_BYTES
                ? share.growTo(COPIES * Math.min(FIRST_SHARE_BYTES, limit), max)
                : share.growTo(Math.max(max, COPIES * body.size()));
    }

    /**
     * The part of a response that was buffered.
     *
     * @param whole if false, the rest of the body is still to be read from {@code source}
     */
    record BufferedResponse(UpstreamResponse source, Body body, boolean whole) {
        Response response() {
            return new Response(source.status(), source.forwardedHeaders(), body);
        }
    }
}
