package dev.semel.servlet.internal.buffer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.http.HttpRules;
import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.MemoryBudget;
import dev.semel.http.internal.message.Response;
import dev.semel.servlet.internal.container.ServletResponses;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.util.Locale;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A response that sends nothing until it is released. Its status and headers go to the container's response, which
 * stays uncommitted, and its body goes to a spool. After the release, everything passes through.
 */
public final class BufferedResponse extends HttpServletResponseWrapper {
    private static final String CONTENT_LENGTH = "Content-Length";

    private final HttpServletResponse target;
    private final boolean keepsSessionInUrl;
    private final HeaderChanges changes;
    private final BufferedOutput output;
    private boolean streaming;
    private boolean declaredLength;
    private @Nullable PrintWriter writer;
    private @Nullable String writerCharset;
    private @Nullable String errorPageId;
    private @Nullable String errorMessage;

    public BufferedResponse(
            HttpServletRequest request, HttpServletResponse target, MemoryBudget.Share share, HttpRules rules) {
        super(target);
        this.target = target;
        this.keepsSessionInUrl = request.isRequestedSessionIdFromURL();
        this.changes = new HeaderChanges(target);
        this.output = new BufferedOutput(target, new ResponseSpool(share, rules.maxResponseBytes()));
    }

    /** Lets write listeners be called. */
    public void callBackOn(Executor executor) {
        output.callBackOn(executor);
    }

    /** Returns the response to record. After {@code sendError} it has the page's ID, and the message as its body. */
    public Response finish() {
        output.close();
        Headers headers = changes.changed().without(ServletResponses.ERROR_PAGE_HEADER);
        if (errorPageId == null) {
            return new Response(getStatus(), headers, output.start());
        }
        byte[] message = Objects.requireNonNullElse(errorMessage, "").getBytes(UTF_8);
        return new Response(
                getStatus(), headers.with(ServletResponses.ERROR_PAGE_HEADER, errorPageId), Body.of(message));
    }

    /** Returns whether {@link #finish()} has all of the body. */
    public boolean isWhole() {
        return output.isInMemory();
    }

    /** Returns the error page's ID, if the handler called {@code sendError}. */
    @Nullable
    public String errorPageId() {
        return errorPageId;
    }

    public void replaceStatus(int status) {
        target.setStatus(status);
    }

    /** Sends the buffered response. */
    public void release() throws IOException {
        if (errorPageId == null) {
            output.release(declaredLength);
        } else {
            discard();
            ServletResponses.sendError(getStatus(), errorMessage, target);
        }
    }

    /** Drops the body, and leaves the answer to the container. */
    public void discard() {
        output.discard();
    }

    /** Drops the body and all headers that the handler set, including cookies. */
    public void discardAll() {
        discard();
        changes.undo();
    }

    @Override
    public ServletOutputStream getOutputStream() {
        if (writer != null) {
            throw new IllegalStateException("getWriter() has already been called for this response");
        }
        streaming = true;
        return output;
    }

    @Override
    public PrintWriter getWriter() throws IOException {
        if (streaming) {
            throw new IllegalStateException("getOutputStream() has already been called for this response");
        }
        if (writer == null) {
            String charset = getCharacterEncoding();
            writer = new PrintWriter(output.writer(charset));
            writerCharset = charset;
            keepWriterCharset();
        }
        return writer;
    }

    @Override
    public void setContentType(String type) {
        super.setContentType(type);
        keepWriterCharset();
    }

    @Override
    public void setCharacterEncoding(String charset) {
        super.setCharacterEncoding(charset);
        keepWriterCharset();
    }

    @Override
    public void setCharacterEncoding(Charset charset) {
        super.setCharacterEncoding(charset);
        keepWriterCharset();
    }

    @Override
    public void setLocale(Locale locale) {
        super.setLocale(locale);
        changes.setLocale(locale);
    }

    @Override
    public void setStatus(int status) {
        if (!isCommitted()) {
            super.setStatus(status);
        }
    }

    // The length is held back as well, since a container commits a response once it has that many bytes.

    @Override
    public void setContentLength(int length) {
        setContentLengthLong(length);
    }

    @Override
    public void setContentLengthLong(long length) {
        declaredLength = length >= 0;
    }

    @Override
    public void setHeader(String name, String value) {
        if (!interceptsLength(name)) {
            super.setHeader(name, value);
            keepWriterCharset();
        }
    }

    @Override
    public void addHeader(String name, String value) {
        if (!interceptsLength(name)) {
            super.addHeader(name, value);
            keepWriterCharset();
        }
    }

    @Override
    public void setIntHeader(String name, int value) {
        setHeader(name, Integer.toString(value));
    }

    @Override
    public void addIntHeader(String name, int value) {
        addHeader(name, Integer.toString(value));
    }

    @Override
    public void sendError(int status) throws IOException {
        sendError(status, null);
    }

    @Override
    public void sendError(int status, @Nullable String message) throws IOException {
        if (output.isReleased()) {
            ServletResponses.sendError(status, message, target);
            return;
        }
        resetBuffer();
        setStatus(status);
        errorMessage = message;
        errorPageId = UUID.randomUUID().toString();
        output.close();
    }

    @Override
    public void sendRedirect(String location) throws IOException {
        sendRedirect(location, SC_FOUND, true);
    }

    @Override
    public void sendRedirect(String location, int status) throws IOException {
        sendRedirect(location, status, true);
    }

    @Override
    public void sendRedirect(String location, boolean clearBuffer) throws IOException {
        sendRedirect(location, SC_FOUND, clearBuffer);
    }

    @Override
    public void sendRedirect(String location, int status, boolean clearBuffer) throws IOException {
        checkOpen();
        if (clearBuffer) {
            resetBuffer();
        }
        setStatus(status);
        setHeader("Location", ServletResponses.escapeToAscii(location));
        output.close();
    }

    // A container writes a new session's ID into addresses, in case cookies are off. Retries would get it with the
    // stored response. So only a client that has shown that it needs this gets it.

    @Override
    public String encodeURL(String url) {
        return keepsSessionInUrl ? super.encodeURL(url) : url;
    }

    @Override
    public String encodeRedirectURL(String url) {
        return keepsSessionInUrl ? super.encodeRedirectURL(url) : url;
    }

    @Override
    public void flushBuffer() throws IOException {
        if (output.isReleased()) {
            super.flushBuffer();
        }
    }

    @Override
    public boolean isCommitted() {
        return output.isReleased() ? super.isCommitted() : output.isClosed();
    }

    @Override
    public void resetBuffer() {
        checkOpen();
        output.clear();
        super.resetBuffer();
    }

    @Override
    public void reset() {
        resetBuffer();
        super.reset();
        changes.setLocale(null);
        streaming = false;
        declaredLength = false;
        writer = null;
        writerCharset = null;
    }

    private void checkOpen() {
        if (isCommitted()) {
            throw new IllegalStateException("The response has already been committed");
        }
    }

    private boolean interceptsLength(String name) {
        boolean length = CONTENT_LENGTH.equalsIgnoreCase(name);
        declaredLength |= length;
        return length;
    }

    /** Keeps the writer's charset in the header. The container cannot, because it does not know this writer. */
    private void keepWriterCharset() {
        if (writerCharset != null) {
            super.setCharacterEncoding(writerCharset);
        }
    }
}
