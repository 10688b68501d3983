package dev.semel.servlet.internal.buffer;

import dev.semel.http.internal.message.Body;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.UnsupportedEncodingException;
import java.io.Writer;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The body of a {@link BufferedResponse}. It is always ready, and a client that has gone cannot make it fail. */
final class BufferedOutput extends ServletOutputStream {
    private final HttpServletResponse target;
    private final ResponseSpool spool;
    private final Lock lock = new ReentrantLock();
    private volatile boolean closed;
    private volatile boolean released;
    private @Nullable Executor callbacks;

    BufferedOutput(HttpServletResponse target, ResponseSpool spool) {
        this.target = target;
        this.spool = spool;
    }

    void callBackOn(Executor executor) {
        callbacks = executor;
    }

    /** Returns a writer without a buffer, so that it never needs to be flushed. */
    Writer writer(String charset) throws UnsupportedEncodingException {
        Writer encoder = new OutputStreamWriter(this, charset);
        return new Writer() {
            @Override
            public void write(char[] chars, int offset, int length) throws IOException {
                encoder.write(chars, offset, length);
                encoder.flush();
            }

            @Override
            public void flush() {}

            @Override
            public void close() {
                BufferedOutput.this.close();
            }
        };
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        lock.lock();
        try {
            if (closed) {
                return;
            }
            if (released) {
                target.getOutputStream().write(bytes, offset, length);
            } else {
                spool.write(bytes, offset, length);
            }
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void close() {
        closed = true;
    }

    @Override
    public boolean isReady() {
        return true;
    }

    @Override
    public void setWriteListener(WriteListener listener) {
        if (callbacks == null) {
            throw new IllegalStateException("Non-blocking I/O needs startAsync() first");
        }
        callbacks.execute(() -> {
            try {
                listener.onWritePossible();
            } catch (IOException | RuntimeException e) {
                listener.onError(e);
            }
        });
    }

    boolean isClosed() {
        return closed;
    }

    boolean isReleased() {
        return released;
    }

    Body start() {
        return locked(ResponseSpool::start);
    }

    boolean isInMemory() {
        return locked(ResponseSpool::isInMemory);
    }

    void clear() {
        lock.lock();
        try {
            spool.clear();
        } finally {
            lock.unlock();
        }
    }

    void discard() {
        released = true;
        clear();
    }

    void release(boolean withLength) throws IOException {
        lock.lock();
        try {
            released = true;
            if (spool.size() > 0) {
                if (withLength && closed) {
                    target.setContentLengthLong(spool.size());
                }
                spool.copyTo(target.getOutputStream());
            }
        } finally {
            spool.clear();
            lock.unlock();
        }
    }

    private <T> T locked(Function<ResponseSpool, T> question) {
        lock.lock();
        try {
            return question.apply(spool);
        } finally {
            lock.unlock();
        }
    }
}
