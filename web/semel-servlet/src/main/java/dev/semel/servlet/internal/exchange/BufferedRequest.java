package dev.semel.servlet.internal.exchange;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.semel.servlet.internal.buffer.BufferedInput;
import dev.semel.servlet.internal.buffer.FormFields;
import dev.semel.servlet.internal.buffer.RequestBody;
import dev.semel.servlet.internal.container.ServletRequests;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.io.UnsupportedEncodingException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Lets the handler read a request's body and parameters, although the filter has already read them. */
final class BufferedRequest extends HttpServletRequestWrapper {
    private final RequestBody body;
    private final BufferedInput input;
    private final String originalPath;
    private @Nullable BufferedReader reader;
    private @Nullable String charset;
    private @Nullable Map<String, List<String>> decodedFields;
    private @Nullable Parameters parameters;
    private @Nullable DispatchTracker tracker;

    private record Parameters(Map<String, String[]> ofContainer, Map<String, String[]> all) {}

    BufferedRequest(HttpServletRequest request, RequestBody body) {
        super(request);
        this.body = body;
        this.originalPath = ServletRequests.rawPathOf(request);
        this.input = new BufferedInput(body.content(), callback -> tracker().callBack(callback));
    }

    void allowAsync(DispatchTracker tracker) {
        this.tracker = tracker;
    }

    @Override
    public ServletInputStream getInputStream() {
        return input;
    }

    /** Returns the buffered length, because a rebuilt body may differ in length from the one that was sent. */
    @Override
    public long getContentLengthLong() {
        return super.getContentLengthLong() < 0 ? -1 : body.content().size();
    }

    @Override
    public int getContentLength() {
        return (int) getContentLengthLong();
    }

    @Override
    public BufferedReader getReader() throws UnsupportedEncodingException {
        if (reader == null) {
            String name = Objects.requireNonNullElse(getCharacterEncoding(), ISO_8859_1.name());
            reader = new BufferedReader(new InputStreamReader(input, name));
        }
        return reader;
    }

    @Override
    public @Nullable String getCharacterEncoding() {
        return charset == null ? super.getCharacterEncoding() : charset;
    }

    /** Keeps the charset here, because a container ignores it once the body has been read. */
    @Override
    public void setCharacterEncoding(String name) throws UnsupportedEncodingException {
        try {
            setCharacterEncoding(Charset.forName(name));
        } catch (IllegalArgumentException unknown) {
            throw new UnsupportedEncodingException(name);
        }
    }

    @Override
    public void setCharacterEncoding(Charset encoding) {
        charset = encoding.name();
        decodedFields = null;
        parameters = null;
    }

    @Override
    public @Nullable String getParameter(String name) {
        String[] values = getParameterValues(name);
        return values == null ? null : values[0];
    }

    @Override
    public String @Nullable [] getParameterValues(String name) {
        String[] first = super.getParameterValues(name);
        List<String> more = fields().get(name);
        if (more == null) {
            return first;
        }
        List<String> values = new ArrayList<>(first == null ? List.of() : Arrays.asList(first));
        if (body.parts().isPresent()) {
            values.subList(Math.max(0, values.size() - more.size()), values.size())
                    .clear();
        }
        values.addAll(more);
        return values.toArray(String[]::new);
    }

    @Override
    public Enumeration<String> getParameterNames() {
        return Collections.enumeration(getParameterMap().keySet());
    }

    /** Keeps the map, because a handler may ask for it once for each field. A forward changes the container's part. */
    @Override
    public Map<String, String[]> getParameterMap() {
        Map<String, String[]> ofContainer = super.getParameterMap();
        if (fields().isEmpty()) {
            return ofContainer;
        }
        if (parameters == null || !parameters.ofContainer().equals(ofContainer)) {
            Map<String, String[]> all = new LinkedHashMap<>(ofContainer);
            fields().keySet().forEach(name -> all.put(name, getParameterValues(name)));
            parameters = new Parameters(new HashMap<>(ofContainer), Collections.unmodifiableMap(all));
        }
        return parameters.all();
    }

    @Override
    public boolean isAsyncSupported() {
        return tracker != null && super.isAsyncSupported();
    }

    /**
     * Passes the wrappers to the container, and remembers the original path. The specification says that a dispatch
     * goes to that path, but the container would use the path of the last forward.
     */
    @Override
    public AsyncContext startAsync() {
        return tracker().suspend(super.startAsync(this, tracker().response()), originalPath);
    }

    @Override
    public AsyncContext startAsync(ServletRequest request, ServletResponse response) {
        return tracker().suspend(super.startAsync(request, response), null);
    }

    @Override
    public AsyncContext getAsyncContext() {
        AsyncContext held = tracker == null ? null : tracker.context();
        return held == null ? super.getAsyncContext() : held;
    }

    private DispatchTracker tracker() {
        if (tracker == null) {
            throw new IllegalStateException("A transactional path cannot be asynchronous, because its transaction"
                    + " belongs to one thread. Answer on that thread, or give the path Protection.leased()");
        }
        return tracker;
    }

    private Map<String, List<String>> fields() {
        if (decodedFields == null) {
            decodedFields = decodeFields();
        }
        return decodedFields;
    }

    /**
     * Returns the parameters that the container lacks or has decoded wrongly. It has not seen a form that the filter
     * read, and it decoded the parts before the handler could choose their charset.
     */
    private Map<String, List<String>> decodeFields() {
        if (body.parts().isPresent() && charset != null) {
            try {
                return body.parts().get().fields(Charset.forName(charset));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        // Every container makes parameters of a POST's form, and Jetty of a PUT's too.
        return body.unparsedFields()
                .filter(fields -> getMethod().equals("POST") || getMethod().equals("PUT"))
                .map(fields -> fields.decode(FormFields.charsetOf(this)))
                .orElse(Map.of());
    }
}
