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
    private Runnable onArrival = () -> {};
    private @Nullable Throwable failure;
    private @Nullable Buffer unread;
    private @Nullable Promise<Optional<Buffer>> reader;
    private long received;
    private boolean over;
    private boolean paused;
    private boolean closed;

    public BodyReader(EventLoop loop, ReadStream<Buffer> source) {
        this.loop = loop;
        this.source = source;
        source.exceptionHandler(this::failed);
        source.endHandler(end -> end(null));
        source.handler(this::receive);
    }

    /** Returns the bytes that arrived since the last call, or empty at the end. A pending call is abandoned. */
    public Future<Optional<Buffer>> next() {
        reader = null;
        if (unread != null || over) {
            return take();
        }
        Promise<Optional<Buffer>> next = Promise.promise();
        reader = next;
        return next.future();
    }

    /** Returns the unread bytes if the last of them has arrived, so that they can be sent on in one write. */
    public Optional<Buffer> takeRest() {
        return hasArrived() ? Optional.of(take().result().orElseGet(() -> Buffer.buffer(0))) : Optional.empty();
    }

    /** Returns whether the last byte has arrived, even if it was not read yet. */
    boolean hasArrived() {
        return over && failure == null;
    }

    /** Sets the one action to run when the last byte arrives. */
    void onArrival(Runnable action) {
        onArrival = action;
    }

    /** Reads to the end and keeps nothing. */
    public Future<Void> discard() {
        return Futures.repeat(() -> Futures.then(next(), piece -> Future.succeededFuture(piece.isPresent())));
    }

    private void receive(Buffer chunk) {
        if (chunk.length() == 0 || over) {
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

    private void end(@Nullable Throwable cause) {
        if (!over) {
            over = true;
            failure = cause;
            serve();
            if (cause == null) {
                onArrival.run();
            }
        }
    }

    private void serve() {
        Promise<Optional<Buffer>> waiting = reader;
        if (waiting != null) {
            reader = null;
            waiting.handle(take());
        }
    }

    private Future<Optional<Buffer>> take() {
        Buffer chunk = unread;
        Throwable cause = failure;
        unread = null;
        resume();
        return chunk == null && cause != null
                ? Future.failedFuture(cause)
                : Future.succeededFuture(Optional.ofNullable(chunk));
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
            end(cause);
        } else if (!closed) {
            closed = true;
            resume();
            failOnceQuiet(cause, QUIET_TURNS, received);
        }
    }

    private void failOnceQuiet(Throwable cause, int turns, long seen) {
        if (turns == 0) {
            end(cause);
        } else if (!over) {
            loop.runLater(() -> failOnceQuiet(cause, received == seen ? turns - 1 : QUIET_TURNS, received));
        }
    }
}
