package dev.semel.servlet.internal.form;

import dev.semel.http.internal.message.Body;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.charset.Charset;
import java.util.Optional;

/** A copy of the body that is being written to a {@link PageResponse}. It is abandoned if it grows too large. */
final class PageCopy {
    /** In bytes or in characters, whichever the handler writes. */
    static final int MAX_LENGTH = 2 << 20;

    private final PageResponse response;
    private ByteArrayOutputStream bytes = new ByteArrayOutputStream(0);
    private StringBuilder text = new StringBuilder(0);
    private volatile boolean abandoned;

    PageCopy(PageResponse response) {
        this.response = response;
    }

    /** Returns the body, or empty if the copy was abandoned. */
    Optional<Body> body(String charset) {
        if (abandoned) {
            return Optional.empty();
        }
        return Optional.of(
                Body.of(text.isEmpty() ? bytes.toByteArray() : text.toString().getBytes(Charset.forName(charset))));
    }

    void clear() {
        bytes = new ByteArrayOutputStream(0);
        text = new StringBuilder(0);
    }

    void abandon() {
        abandoned = true;
        clear();
    }

    /** Returns a writer that adds to this copy and to the target. */
    PrintWriter writingTo(PrintWriter target) {
        Writer both = new Writer() {
            @Override
            public void write(char[] chars, int offset, int length) {
                response.beforeWrite();
                target.write(chars, offset, length);
                if (hasRoomFor(length)) {
                    text.append(chars, offset, length);
                }
            }

            @Override
            public void flush() {
                response.beforeCommit();
                target.flush();
            }

            @Override
            public void close() {
                response.beforeCommit();
                target.close();
            }
        };
        return new PrintWriter(both) {
            @Override
            public boolean checkError() {
                return (super.checkError() || target.checkError()) && !response.isRedirected();
            }
        };
    }

    /** Returns a stream that adds to this copy and to the target. */
    ServletOutputStream writingTo(ServletOutputStream target) {
        return new ServletOutputStream() {
            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] piece, int offset, int length) throws IOException {
                response.beforeWrite();
                response.send(() -> target.write(piece, offset, length));
                if (hasRoomFor(length)) {
                    bytes.write(piece, offset, length);
                }
            }

            @Override
            public void flush() throws IOException {
                response.beforeCommit();
                response.send(target::flush);
            }

            @Override
            public void close() throws IOException {
                response.beforeCommit();
                response.send(target::close);
            }

            @Override
            public boolean isReady() {
                return target.isReady();
            }

            @Override
            public void setWriteListener(WriteListener listener) {
                target.setWriteListener(listener);
            }
        };
    }

    /** Abandons the copy if it is too large, or if the response was committed without a redirect, as a download is. */
    private boolean hasRoomFor(int length) {
        if (!abandoned
                && (length > MAX_LENGTH - bytes.size() - text.length()
                        || (!response.isRedirected() && response.isCommitted()))) {
            abandon();
        }
        return !abandoned;
    }
}
