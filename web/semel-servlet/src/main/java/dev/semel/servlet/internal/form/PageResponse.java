package dev.semel.servlet.internal.form;

import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Response;
import dev.semel.servlet.internal.buffer.HeaderChanges;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A browser's page, which may turn into a redirect while it is being written. Everything passes through at once, so
 * pages without forms stream as they always do. The rest of a redirected page becomes the redirect's body, which a
 * browser ignores, and a copy of the page can be sent from the new address.
 */
final class PageResponse extends HttpServletResponseWrapper {
    private static final String CACHE_CONTROL = "Cache-Control";
    private static final String LOCATION = "Location";

    /** An unusual spelling, so that this value can be distinguished from the page's own header. */
    private static final String REDIRECT_CACHING = "max-age=0, private, no-store, no-transform";

    /** A write to the container's response. */
    @FunctionalInterface
    interface Output {
        void run() throws IOException;
    }

    private final PageCopy copy = new PageCopy(this);
    private final HeaderChanges allHeaders;
    private @Nullable ServletOutputStream stream;
    private @Nullable PrintWriter writer;
    private volatile @Nullable String location;
    private boolean writtenSinceRedirect;
    private int pageStatus = SC_OK;
    private List<String> pageCaching = List.of();
    private Headers pageHeaders = Headers.NONE;

    PageResponse(HttpServletResponse response) {
        super(response);
        this.allHeaders = HeaderChanges.all(response);
    }

    /** Makes this response a redirect, unless the handler goes on to send an error or a redirect of its own. */
    void redirectTo(String location) {
        this.location = location;
        super.setHeader(LOCATION, location);
        beforeCommit();
    }

    boolean isRedirected() {
        return location != null;
    }

    /** Ends the copy, and returns the page as it would have been sent, if it was redirected and all of it is known. */
    Optional<Response> finish() {
        beforeCommit();
        Optional<Response> page = Optional.empty();
        if (isRedirected() && super.getStatus() == SC_SEE_OTHER && pageStatus / 100 != 3) {
            Headers headers = pageCaching.stream()
                    .reduce(pageHeaders, (all, value) -> all.with(CACHE_CONTROL, value), (a, b) -> b);
            page = copy.body(getCharacterEncoding()).map(body -> new Response(pageStatus, headers, body));
        }
        copy.abandon();
        return page;
    }

    /** Updates the redirect at the first write, because a handler often sets headers after it has got its tokens. */
    void beforeWrite() {
        if (isRedirected() && !writtenSinceRedirect) {
            writtenSinceRedirect = true;
            beforeCommit();
        }
    }

    /** Takes the page's status and headers for the copy, and puts the redirect's in their place. */
    void beforeCommit() {
        String target = location;
        if (target == null || isCommitted()) {
            return;
        }
        String current = getHeader(LOCATION);
        if (current != null && !current.equals(target)) {
            location = null;
            return;
        }
        if (super.getStatus() != SC_SEE_OTHER) {
            pageStatus = super.getStatus();
        }
        List<String> caching = getHeaders(CACHE_CONTROL).stream()
                .filter(value -> !value.equals(REDIRECT_CACHING))
                .toList();
        pageCaching = caching.isEmpty() ? pageCaching : caching;
        pageHeaders = allHeaders
                .changed()
                .endToEnd()
                .without(CACHE_CONTROL, LOCATION, "Set-Cookie", "Content-Length", "Date");
        super.setStatus(SC_SEE_OTHER);
        super.setHeader(LOCATION, target);
        super.setHeader(CACHE_CONTROL, REDIRECT_CACHING);
    }

    /** Ignores a write error after a redirect: the browser may disconnect, and the copy must still be finished. */
    void send(Output output) throws IOException {
        try {
            output.run();
        } catch (IOException e) {
            if (!isRedirected()) {
                throw e;
            }
        }
    }

    @Override
    public void setStatus(int status) {
        super.setStatus(status);
        if (status / 100 != 3) {
            beforeCommit();
        }
    }

    @Override
    public void setLocale(Locale locale) {
        super.setLocale(locale);
        allHeaders.setLocale(locale);
    }

    @Override
    public ServletOutputStream getOutputStream() throws IOException {
        ServletOutputStream target = super.getOutputStream();
        if (stream == null) {
            stream = copy.writingTo(target);
        }
        return stream;
    }

    @Override
    public PrintWriter getWriter() throws IOException {
        PrintWriter target = super.getWriter();
        if (writer == null) {
            writer = copy.writingTo(target);
        }
        return writer;
    }

    @Override
    public void flushBuffer() throws IOException {
        beforeCommit();
        send(super::flushBuffer);
    }

    @Override
    public void resetBuffer() {
        super.resetBuffer();
        copy.clear();
    }

    @Override
    public void reset() {
        super.reset();
        copy.clear();
        allHeaders.setLocale(null);
        stream = null;
        writer = null;
        writtenSinceRedirect = false;
    }
}
