package dev.semel.gateway.internal.transport;

import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.Headers;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import java.net.ProtocolException;
import java.util.function.LongConsumer;

/** One request to a server. It is sent once: nothing here or below retries, redirects, unzips or keeps cookies. */
public final class UpstreamCall {
    private static final int SWITCHING_PROTOCOLS = 101;

    private final EventLoop loop;
    private final HttpClientRequest request;
    private final Runnable closeConnection;
    private final LongConsumer reuse;
    private final Promise<Void> sent = Promise.promise();
    private final Future<UpstreamResponse> response;
    private Promise<Void> writing = Promise.promise();
    private long answeredNanos;
    private boolean headSent;
    private boolean upgrading;
    private boolean released;

    /** @param reuse takes the connection back, with the time from which it counts as idle */
    UpstreamCall(EventLoop loop, HttpClientRequest request, Runnable closeConnection, LongConsumer reuse) {
        this.loop = loop;
        this.request = request;
        this.closeConnection = closeConnection;
        this.reuse = reuse;
        request.exceptionHandler(sent::tryFail);
        response = request.response().compose(this::received);
        response.onFailure(failure -> release());
    }

    public Future<UpstreamResponse> response() {
        return response;
    }

    /** Sends the whole request. An empty body gets a {@code Content-Length} only if {@code framed}. */
    public Future<Void> send(Body body, boolean framed) {
        if (!framed && body.size() == 0) {
            return end();
        }
        request.putHeader("Content-Length", Long.toString(body.size()));
        return BodyCopier.isSmall(body)
                ? ended(request.end(BodyCopier.buffer(body)))
                : BodyCopier.copy(body, this::write).compose(written -> end());
    }

    /**
     * Begins a request whose body follows, in chunks unless the headers give its length. The head is sent in one packet
     * with the part of the body that has already arrived, without waiting for more.
     */
    public void begin() {
        request.setChunked(!request.headers().contains("Content-Length"));
        loop.runLater(() -> {
            if (!headSent && !released) {
                request.writeHead();
            }
        });
    }

    /**
     * A release fails the write, which would otherwise keep its whole body in memory while the server does not read.
     */
    public Future<Void> write(Buffer piece) {
        Promise<Void> written = Promise.promise();
        writing = written;
        headSent = true;
        request.write(piece).onSuccess(written::tryComplete).onFailure(written::tryFail);
        return written.future();
    }

    public Future<Void> end() {
        headSent = true;
        return ended(request.end());
    }

    /** Sends a request to switch protocols. */
    public void upgrade() {
        upgrading = true;
        request.connect();
    }

    /** Returns the connection to the pool if the call is complete and it can be reused. Otherwise closes it. */
    public void release() {
        if (released) {
            return;
        }
        released = true;
        UpstreamResponse upstream = response.result();
        if (sent.future().succeeded()
                && upstream != null
                && upstream.body().arrived().succeeded()
                && keepsAlive(upstream)) {
            reuse.accept(answeredNanos);
            return;
        }
        // The reset fails the response at once. The close alone would first wait for unsent bytes.
        request.reset();
        closeConnection.run();
        writing.tryFail("The call was aborted");
    }

    private Future<Void> ended(Future<Void> lastWrite) {
        return lastWrite.onSuccess(sent::tryComplete);
    }

    private Future<UpstreamResponse> received(HttpClientResponse head) {
        boolean switched = upgrading && head.statusCode() == SWITCHING_PROTOCOLS;
        if (switched) {
            // This installs handlers of its own, which the next line must replace.
            head.netSocket();
        }
        UpstreamResponse upstream = new UpstreamResponse(head, Headers.of(head.headers()), new BodyReader(loop, head));
        if (head.statusCode() < 200 && !switched) {
            return Future.failedFuture(new ProtocolException("An interim response came in place of the final one"));
        }
        // Idleness counts from the head: the server may have finished then, however slowly its body is read here.
        answeredNanos = System.nanoTime();
        Future.all(sent.future(), upstream.body().arrived()).onSuccess(over -> release());
        return Future.succeededFuture(upstream);
    }

    private boolean keepsAlive(UpstreamResponse upstream) {
        Headers headers = upstream.headers();
        boolean endsByClosing = upstream.length() < 0
                && !headers.tokens("Transfer-Encoding").contains("chunked")
                && !request.getMethod().equals(HttpMethod.HEAD)
                && !upstream.neverHasBody();
        return !endsByClosing
                && !headers.tokens("Connection").contains("close")
                && headers.tokens("Keep-Alive").stream().noneMatch(hint -> hint.matches("timeout *= *[01]"));
    }
}
