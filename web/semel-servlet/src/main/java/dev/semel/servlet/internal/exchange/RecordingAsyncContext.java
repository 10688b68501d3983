package dev.semel.servlet.internal.exchange;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import org.jspecify.annotations.Nullable;

/** Wraps a container's context, so that {@code complete()} first records and sends the response. */
final class RecordingAsyncContext implements AsyncContext {
    private final AsyncContext context;
    private final @Nullable String dispatchPath;
    private final Runnable completion;

    /** Takes the path that {@code dispatch()} leads to, or null to leave that to the container. */
    RecordingAsyncContext(AsyncContext context, @Nullable String dispatchPath, Runnable completion) {
        this.dispatchPath = dispatchPath;
        this.context = context;
        this.completion = completion;
    }

    @Override
    public void complete() {
        completion.run();
    }

    @Override
    public ServletRequest getRequest() {
        return context.getRequest();
    }

    @Override
    public ServletResponse getResponse() {
        return context.getResponse();
    }

    @Override
    public boolean hasOriginalRequestAndResponse() {
        return context.hasOriginalRequestAndResponse();
    }

    @Override
    public void dispatch() {
        if (dispatchPath == null) {
            context.dispatch();
        } else {
            context.dispatch(dispatchPath);
        }
    }

    @Override
    public void dispatch(String path) {
        context.dispatch(path);
    }

    @Override
    public void dispatch(ServletContext target, String path) {
        context.dispatch(target, path);
    }

    @Override
    public void start(Runnable task) {
        context.start(task);
    }

    @Override
    public void addListener(AsyncListener listener) {
        context.addListener(listener);
    }

    @Override
    public void addListener(AsyncListener listener, ServletRequest request, ServletResponse response) {
        context.addListener(listener, request, response);
    }

    @Override
    public <T extends AsyncListener> T createListener(Class<T> type) throws ServletException {
        return context.createListener(type);
    }

    @Override
    public void setTimeout(long millis) {
        context.setTimeout(millis);
    }

    @Override
    public long getTimeout() {
        return context.getTimeout();
    }
}
