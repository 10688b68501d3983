package dev.semel.gateway.internal.request;

import dev.semel.gateway.internal.transport.BodyCopier;
import dev.semel.gateway.internal.transport.BodyReader;
import dev.semel.gateway.internal.transport.EventLoop;
import dev.semel.gateway.internal.transport.Futures;
import dev.semel.gateway.internal.transport.UpstreamResponse;
import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.Request;
import dev.semel.http.internal.message.Response;
import dev.semel.http.internal.recording.RefusedHeader;
import io.netty.handler.codec.DecoderException;
import io.vertx.core.Future;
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

/** The client's side of one request. Reads its body and writes its response, each within the client timeout. */
public final class ClientExchange {
    private final EventLoop loop;
    private final HttpServerRequest in;
    private final HttpServerResponse out;
    private final Request request;
    private final BodyReader body;
    private final Duration timeout;
    private final GatewayState state;
    private Runnable onClose = () -> {};
    private Iterator<ByteBuffer> unread = Collections.emptyIterator();
    private boolean counted = true;
    private boolean closed;
    private boolean expectsContinue;
    private boolean lastOnConnection;

    /** The request must have entered {@link GatewayState#requests}. */
    public ClientExchange(EventLoop loop, HttpServerRequest in, Duration timeout, GatewayState state) {
        this.loop = loop;
        this.in = in;
        this.out = in.response();
        this.request = new Request(
                in.method().name(), Objects.requireNonNullElse(in.path(), "/"), in.query(), Headers.of(in.headers()));
        this.body = new BodyReader(loop, in);
        this.timeout = timeout;
        this.state = state;
        this.expectsContinue = in.version() != HttpVersion.HTTP_1_0
                && request.headers().tokens("Expect").contains("100-continue");
        out.closeHandler(event -> {
            closed = true;
            onClose.run();
        });
    }

    Request request() {
        return request;
    }

    String clientAddress() {
        return Objects.requireNonNullElse(in.remoteAddress().hostAddress(), "unknown");
    }

    /** Returns the body's declared size, or -1. */
    long length() {
        return UpstreamResponse.lengthIn(request.headers());
    }

    public boolean isChunked() {
        return request.headers().first("Transfer-Encoding") != null;
    }

    boolean isClosed() {
        return closed;
    }

    /** Sets the one action to run when the connection closes, and runs it now if it has. */
    void whenClosed(Runnable action) {
        onClose = action;
        if (closed) {
            action.run();
        }
    }

    /** Lets a shutdown go on without this request: it is answered, or has become an event stream or a WebSocket. */
    public void stopCounting() {
        if (counted) {
            counted = false;
            state.requests().leave();
        }
    }

    /** Returns the whole body if it has arrived. Otherwise it must be {@linkplain #read read}. */
    Optional<Buffer> takeBody() {
        return unread.hasNext() ? Optional.empty() : body.takeRest();
    }

    /** Puts back the body, so that it can be read again. */
    void pushBack(Body whole) {
        unread = whole.blocks().iterator();
    }

    /** Reads the next piece of the body. The first call sends {@code 100 Continue} if the client expects it. */
    Future<Optional<Buffer>> read(Duration limit) {
        if (unread.hasNext()) {
            return Future.succeededFuture(Optional.of(BodyCopier.buffer(Body.of(unread.next()))));
        }
        if (expectsContinue && !out.headWritten()) {
            expectsContinue = false;
            out.writeContinue();
        }
        return loop.within(
                limit,
                Futures.recover(body.next(), ClientExchange::refuseMalformedBody),
                () -> Problem.REQUEST_TIMEOUT.refusal(
                        "The request's body stalled or came too slowly. Send it again, with the same"
                                + " key if it has one."));
    }

    Future<Void> send(Response response) {
        Optional.ofNullable(response.problem()).ifPresent(state.refusals()::count);
        Body content = response.body();
        prepare(
                response.status(),
                RefusedHeader.nameIn(response, request).headers().without("Content-Length"));
        if (BodyCopier.isSmall(content)) {
            return withinTimeout(out.end(BodyCopier.buffer(content)));
        }
        out.putHeader("Content-Length", Long.toString(content.size()));
        return BodyCopier.copy(content, this::write).compose(written -> withinTimeout(out.end()));
    }

    /** Relays a response as it comes, after the part of its body that has already been read. */
    Future<Void> stream(UpstreamResponse response, Body start) {
        prepare(response.status(), response.forwardedHeaders());
        for (String mediaType : response.headers().all("Content-Type")) {
            if (isEventStream(mediaType)) {
                stopCounting();
            }
        }
        boolean unsized = response.length() < 0
                && !response.neverHasBody()
                && !in.method().equals(HttpMethod.HEAD);
        if (unsized) {
            lastOnConnection |= in.version() == HttpVersion.HTTP_1_0;
            out.setChunked(true);
        }
        Optional<Buffer> whole = start.size() == 0 ? response.body().takeRest() : Optional.empty();
        if (whole.isPresent()) {
            return end(response, whole.get());
        }
        Future<Void> head = unsized ? write(Buffer.buffer(0)) : Future.succeededFuture();
        return head.compose(written -> BodyCopier.copy(start, this::write))
                .compose(written -> BodyCopier.copy(response.body()::next, this::write))
                .compose(written -> end(response, Buffer.buffer(0)));
    }

    private Future<Void> end(UpstreamResponse response, Buffer last) {
        if (out.isChunked()) {
            out.trailers().addAll(response.head().trailers());
        }
        return withinTimeout(out.end(last));
    }

    /** Answers 101 with these headers and hands over the connection. */
    Future<NetSocket> switchProtocols(Headers headers) {
        headers.forEach(out.headers()::add);
        stopCounting();
        lastOnConnection = true;
        return in.toNetSocket();
    }

    boolean hasAnswered() {
        return out.headWritten();
    }

    /**
     * Ends an exchange whose response was sent, and returns whether the connection can take another request. It first
     * reads the rest of the body: closing with unread bytes sends a reset, which can destroy the response before it is
     * read.
     */
    public Future<Boolean> finish() {
        if (in.isEnded() || out.getStatusCode() == Problem.REQUEST_TIMEOUT.status()) {
            return Future.succeededFuture(!lastOnConnection);
        }
        return withinTimeout(body.discard()).map(read -> !lastOnConnection).otherwise(false);
    }

    private void prepare(int status, Headers headers) {
        out.setStatusCode(status);
        headers.forEach(out.headers()::add);
        boolean bodyAbandoned = expectsContinue
                || isChunked()
                || status == Problem.REQUEST_TIMEOUT.status()
                || status == Problem.REQUEST_TOO_LARGE.status();
        lastOnConnection = state.draining().get() || (bodyAbandoned && !in.isEnded());
        if (lastOnConnection) {
            out.putHeader("Connection", "close");
        }
    }

    private Future<Void> write(Buffer piece) {
        return withinTimeout(out.write(piece));
    }

    private Future<Void> withinTimeout(Future<Void> step) {
        return loop.within(timeout, step, TimeoutException::new);
    }

    private static <T> Future<T> refuseMalformedBody(Throwable failure) {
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
