package dev.semel.gateway.internal.request;

import dev.semel.gateway.internal.transport.BodyCopier;
import dev.semel.gateway.internal.transport.BodyReader;
import dev.semel.gateway.internal.transport.EventLoop;
import dev.semel.gateway.internal.transport.UpstreamResponse;
import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.Request;
import dev.semel.http.internal.message.Response;
import dev.semel.http.internal.recording.RefusedHeader;
import io.netty.handler.codec.DecoderException;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.net.NetSocket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collections;
import java.util.Iterator;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/** The client's side of one request: its body comes in and its response goes out, each within the client timeout. */
public final class ClientExchange {
    private final EventLoop loop;
    private final HttpServerRequest in;
    private final HttpServerResponse out;
    private final Request request;
    private final BodyReader body;
    private final Duration timeout;
    private final BooleanSupplier draining;
    private final RefusalCounts refusals;
    private final Promise<Void> gone = Promise.promise();
    private final Promise<Void> endless = Promise.promise();
    private Iterator<ByteBuffer> unread = Collections.emptyIterator();
    private boolean awaitsInvitation;
    private boolean last;

    public ClientExchange(
            EventLoop loop, HttpServerRequest in, Duration timeout, BooleanSupplier draining, RefusalCounts refusals) {
        this.refusals = refusals;
        this.loop = loop;
        this.in = in;
        this.out = in.response();
        this.request = new Request(
                in.method().name(), Objects.requireNonNullElse(in.path(), "/"), in.query(), Headers.of(in.headers()));
        this.body = new BodyReader(loop, in);
        this.timeout = timeout;
        this.draining = draining;
        this.awaitsInvitation = in.version() != HttpVersion.HTTP_1_0
                && request.headers().tokens("Expect").contains("100-continue");
        out.closeHandler(closed -> gone.tryComplete());
    }

    Request request() {
        return request;
    }

    String clientAddress() {
        return Objects.requireNonNullElse(in.remoteAddress().hostAddress(), "unknown");
    }

    /** The body's declared size, or -1. */
    long length() {
        return UpstreamResponse.lengthIn(request.headers());
    }

    boolean isChunked() {
        return request.headers().first("Transfer-Encoding") != null;
    }

    /** Completes when the connection has closed. */
    Future<Void> gone() {
        return gone.future();
    }

    /** Completes when the exchange turns out to be a stream with no end of its own, which no shutdown should await. */
    public Future<Void> endless() {
        return endless.future();
    }

    /** Puts back the body, so that it can be read again. */
    void unread(Body whole) {
        unread = whole.blocks().iterator();
    }

    /** The next piece of the body. The first call tells a client that waits for it to go ahead. */
    Future<Optional<Buffer>> read(Duration limit) {
        if (unread.hasNext()) {
            return Future.succeededFuture(Optional.of(BodyCopier.buffer(Body.of(unread.next()))));
        }
        if (awaitsInvitation && !out.headWritten()) {
            awaitsInvitation = false;
            out.writeContinue();
        }
        return loop.within(
                limit,
                body.next().recover(ClientExchange::blameClient),
                () -> Problem.REQUEST_TIMEOUT.refusal(
                        "The request's body stalled or came too slowly. Send it again, with the same key if it has one."));
    }

    Future<Void> send(Response response) {
        Optional.ofNullable(response.problem()).ifPresent(refusals::count);
        Body content = response.body();
        prepare(
                response.status(),
                RefusedHeader.nameIn(response, request).headers().without("Content-Length"));
        if (BodyCopier.isSmall(content)) {
            return patiently(out.end(BodyCopier.buffer(content)));
        }
        out.putHeader("Content-Length", Long.toString(content.size()));
        return BodyCopier.copy(content, this::write).compose(written -> patiently(out.end()));
    }

    /** Relays a response as it comes, after the part of its body that has already been read. */
    Future<Void> stream(UpstreamResponse response, Body start) {
        prepare(response.status(), response.forwardedHeaders());
        if (response.headers().all("Content-Type").stream().anyMatch(ClientExchange::isEventStream)) {
            endless.tryComplete();
        }
        Future<Void> head = Future.succeededFuture();
        if (response.length() < 0 && !response.neverHasBody() && !in.method().equals(HttpMethod.HEAD)) {
            last |= in.version() == HttpVersion.HTTP_1_0;
            head = write(Buffer.buffer());
        }
        return head.compose(written -> BodyCopier.copy(start, this::write))
                .compose(written -> BodyCopier.copy(response.body()::next, this::write))
                .compose(written -> {
                    if (out.isChunked()) {
                        out.trailers().addAll(response.head().trailers());
                    }
                    return patiently(out.end());
                });
    }

    /** Answers 101 with these headers and hands over the connection. */
    Future<NetSocket> switchProtocols(Headers headers) {
        headers.fields().forEach(field -> out.headers().add(field.getKey(), field.getValue()));
        endless.tryComplete();
        last = true;
        return in.toNetSocket();
    }

    boolean hasAnswered() {
        return out.headWritten();
    }

    /**
     * Ends an exchange whose response is out, and says whether the connection can take another request. What is left of
     * the body is read first: closing on unread bytes sends a reset, which can destroy the response before it is read.
     */
    public Future<Boolean> finish() {
        boolean skip = in.isEnded() || out.getStatusCode() == Problem.REQUEST_TIMEOUT.status();
        Future<Void> rest = skip ? Future.succeededFuture() : patiently(body.discard());
        return rest.map(read -> !last).otherwise(false);
    }

    private void prepare(int status, Headers headers) {
        out.setStatusCode(status);
        headers.fields().forEach(field -> out.headers().add(field.getKey(), field.getValue()));
        boolean bodyAbandoned = awaitsInvitation
                || isChunked()
                || status == Problem.REQUEST_TIMEOUT.status()
                || status == Problem.REQUEST_TOO_LARGE.status();
        last = draining.getAsBoolean() || (bodyAbandoned && !in.isEnded());
        if (last) {
            out.putHeader("Connection", "close");
        }
    }

    private Future<Void> write(Buffer piece) {
        return patiently(out.write(piece));
    }

    private Future<Void> patiently(Future<Void> step) {
        return loop.within(timeout, step, TimeoutException::new);
    }

    private static <T> Future<T> blameClient(Throwable failure) {
        boolean undecodable = failure instanceof IllegalArgumentException || failure instanceof DecoderException;
        return Future.failedFuture(
                undecodable
                        ? Problem.REQUEST_INVALID.refusal("The body's chunks are malformed. Correct their framing.")
                        : failure);
    }

    private static boolean isEventStream(String mediaType) {
        String type = "text/event-stream";
        return mediaType.regionMatches(true, 0, type, 0, type.length());
    }
}
