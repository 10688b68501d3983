package dev.semel.servlet.internal.buffer;

import dev.semel.http.internal.message.Body;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The stream from which a handler reads a buffered body. It is always ready. */
public final class BufferedInput extends ServletInputStream {
    private final InputStream bytes;
    private final Executor callbacks;
    private volatile long left;
    private volatile @Nullable ReadListener listener;

    public BufferedInput(Body body, Executor callbacks) {
        this.bytes = body.open();
        this.left = body.size();
        this.callbacks = callbacks;
    }

    @Override
    public int read() throws IOException {
        int value = bytes.read();
        consumed(value < 0 ? 0 : 1);
        return value;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        int count = bytes.read(into, offset, length);
        consumed(count);
        return count;
    }

    @Override
    public int available() {
        return (int) left;
    }

    @Override
    public boolean isFinished() {
        return left == 0;
    }

    @Override
    public boolean isReady() {
        return true;
    }

    @Override
    public void setReadListener(ReadListener listener) {
        this.listener = listener;
        callBack(listener, isFinished());
    }

    private void consumed(int count) {
        if (count <= 0) {
            return;
        }
        long rest = left - count;
        left = rest;
        ReadListener waiting = listener;
        if (rest == 0 && waiting != null) {
            callBack(waiting, true);
        }
    }

    private void callBack(ReadListener listener, boolean allRead) {
        callbacks.execute(() -> {
            try {
                if (allRead) {
                    listener.onAllDataRead();
                } else {
                    listener.onDataAvailable();
                }
            } catch (IOException | RuntimeException e) {
                listener.onError(e);
            }
        });
    }
}
