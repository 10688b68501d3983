package dev.semel.gateway.internal.transport;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClosedException;
import io.vertx.core.streams.ReadStream;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An incoming body, read on demand. It stops reading from the socket while its reader is behind. */
public final class BodyReader {
    private static final int READ_AHEAD_BYTES = 32 * 1024;
    private static final int QUIET_TURNS = 16;

    private final EventLoop loop;
    private final ReadStream<Buffer> source;
    private final Promise<Void> arrived = Promise.promise();
    private @Nullable Buffer unread;
    private @Nullable Promise<Optional<Buffer>> reader;
    private long received;
    private boolean paused;
    private boolean closed;

    public BodyReader(EventLoop loop, ReadStream<Buffer> source) {
        this.loop = loop;
        this.source = source;
        source.exceptionHandler(this::failed);
        source.endHandler(end -> arrived.tryComplete());
        source.handler(this::receive);
        arrived.future().onComplete(end -> serve());
    }

    /** Returns the bytes that arrived since the last call, or empty at the end. A pending call is abandoned. */
    public Future<Optional<Buffer>> next() {
        Promise<Optional<Buffer>> next = Promise.promise();
        reader = next;
        serve();
        return next.future();
    }

    /** Completes when the last byte has arrived, even if it was not read yet. */
    Future<Void> arrived() {
        return arrived.future();
    }

    /** Reads to the end and keeps nothing. */
    public Future<Void> discard() {
        return EventLoop.repeat(() -> next().map(Optional::isPresent));
    }

    private void receive(Buffer chunk) {
        if (chunk.length() == 0 || arrived.future().isComplete()) {
            return;
        }
        received += chunk.length();
        unread = unread == null ? chunk : unread.appendBuffer(chunk);
        if (reader == null && unread.length() >= READ_AHEAD_BYTES && !closed) {
            paused = true;
            source.pause();
        }
        serve();
    }

    private void serve() {
        Promise<Optional<Buffer>> waiting = reader;
        Buffer chunk = unread;
        if (waiting == null || (chunk == null && !arrived.future().isComplete())) {
            return;
        }
        reader = null;
        unread = null;
        resume();
        if (chunk == null && arrived.future().failed()) {
            waiting.fail(arrived.future().cause());
        } else {
            waiting.complete(Optional.ofNullable(chunk));
        }
    }

    private void resume() {
        if (paused) {
            paused = false;
            source.resume();
        }
    }

    /**
     * Vert.x reports an orderly close ahead of the messages that it has read but held back for a paused stream, and the
     * body's end may be among them. So receive those first. They come from a single read, so there are few.
     */
    private void failed(Throwable cause) {
        if (!(cause instanceof HttpClosedException)) {
            arrived.tryFail(cause);
        } else if (!closed) {
            closed = true;
            resume();
            failOnceQuiet(cause, QUIET_TURNS, received);
        }
    }

    private void failOnceQuiet(Throwable cause, int turns, long seen) {
        if (turns == 0) {
            arrived.tryFail(cause);
        } else if (!arrived.future().isComplete()) {
            loop.runLater(() -> failOnceQuiet(cause, received == seen ? turns - 1 : QUIET_TURNS, received));
        }
    }
}
