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
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One request to a server. It is sent once: nothing here or below retries, redirects, unzips or keeps cookies. */
public final class UpstreamCall {
    private static final int SWITCHING_PROTOCOLS = 101;
    private static final Pattern SHORT_TIMEOUT = Pattern.compile("timeout *= *[01]");

    private final EventLoop loop;
    private final HttpClientRequest request;
    private final Runnable closeConnection;
    private final LongConsumer reuse;
    private final Promise<UpstreamResponse> response = Promise.promise();
    private @Nullable UpstreamResponse received;
    private @Nullable Promise<Void> writing;
    private long answeredNanos;
    private boolean headSent;
    private boolean sent;
    private boolean broken;
    private boolean upgrading;
    private boolean released;

    /** @param reuse takes the connection back, with the time from which it counts as idle */
    UpstreamCall(EventLoop loop, HttpClientRequest request, Runnable closeConnection, LongConsumer reuse) {
        this.loop = loop;
        this.request = request;
        this.closeConnection = closeConnection;
        this.reuse = reuse;
        request.exceptionHandler(failure -> broken = true);
        request.response().onComplete((head, failure) -> {
            if (failure == null) {
                receive(head);
            } else {
                fail(failure);
            }
        });
    }

    /** Completes after the read that brought the head, so that a small body is already there too. */
    public Future<UpstreamResponse> response() {
        return response.future();
    }

    /** Sends the whole request. An empty body gets a {@code Content-Length} only if {@code framed}. */
    public Future<Void> send(Body body, boolean framed) {
        if (!framed && body.size() == 0) {
            return end();
        }
        request.putHeader("Content-Length", Long.toString(body.size()));
        return BodyCopier.isSmall(body)
                ? end(BodyCopier.buffer(body))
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

    /** Sends the head and the whole body in one write. */
    public Future<Void> end(Buffer body) {
        headSent = true;
        return ended(request.end(body));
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
        UpstreamResponse upstream = received;
        if (sent && upstream != null && upstream.body().hasArrived() && keepsAlive(upstream)) {
            reuse.accept(answeredNanos);
            return;
        }
        // The reset fails the response at once. The close alone would first wait for unsent bytes.
        request.reset();
        closeConnection.run();
        if (writing != null) {
            writing.tryFail("The call was aborted");
        }
    }

    private Future<Void> ended(Future<Void> lastWrite) {
        return lastWrite.onComplete((done, failure) -> {
            sent = failure == null && !broken;
            releaseIfComplete();
        });
    }

    private void releaseIfComplete() {
        if (sent && received != null && received.body().hasArrived()) {
            release();
        }
    }

    private void fail(Throwable failure) {
        release();
        response.tryFail(failure);
    }

    private void receive(HttpClientResponse head) {
        boolean switched = upgrading && head.statusCode() == SWITCHING_PROTOCOLS;
        if (switched) {
            // This installs handlers of its own, which the next line must replace.
            head.netSocket();
        }
        UpstreamResponse upstream = new UpstreamResponse(head, Headers.of(head.headers()), new BodyReader(loop, head));
        if (head.statusCode() < 200 && !switched) {
            fail(new ProtocolException("An interim response came in place of the final one"));
            return;
        }
        // Idleness counts from the head: the server may have finished then, however slowly its body is read here.
        answeredNanos = System.nanoTime();
        received = upstream;
        upstream.body().onArrival(this::releaseIfComplete);
        loop.runLater(() -> response.tryComplete(upstream));
    }

    private boolean keepsAlive(UpstreamResponse upstream) {
        Headers headers = upstream.headers();
        boolean endsByClosing = upstream.length() < 0
                && !headers.tokens("Transfer-Encoding").contains("chunked")
                && !request.getMethod().equals(HttpMethod.HEAD)
                && !upstream.neverHasBody();
        return !endsByClosing && !headers.tokens("Connection").contains("close") && !closesSoon(headers);
    }

    private static boolean closesSoon(Headers headers) {
        for (String hint : headers.tokens("Keep-Alive")) {
            if (SHORT_TIMEOUT.matcher(hint).matches()) {
                return true;
            }
        }
        return false;
    }
}
