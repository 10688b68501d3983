package dev.semel.servlet.internal.exchange;

import dev.semel.servlet.internal.buffer.BufferedResponse;
import dev.semel.servlet.internal.container.ContainerQuirks;
import dev.semel.servlet.internal.container.FilterLog;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Tracks a handler's dispatches to find when its response ends: when a dispatch returns without having started
 * asynchronous work, or when that work calls {@code complete()}.
 */
public final class DispatchTracker implements AsyncListener {
    private static final String ATTRIBUTE = DispatchTracker.class.getName();

    /** The ways in which a request can end. Exactly one of these methods is called. */
    interface Completion {
        /** Is called when the response is complete. */
        void answered() throws IOException;

        /** Is called when the handler has thrown. The container will answer. */
        void threw(Throwable thrown);

        /** Is called when the request ends while the handler may still be running. */
        void aborted(String why) throws IOException;
    }

    @FunctionalInterface
    private interface Step {
        void run() throws IOException, ServletException;
    }

    private final ProtectedExchange exchange;
    private final Completion completion;

    /** Held while the request ends, so that a time-out cannot overtake a response that is being recorded. */
    private final Lock completionLock = new ReentrantLock();

    private final Lock callbackLock = new ReentrantLock();
    private final List<Runnable> afterDispatch = new ArrayList<>();
    private boolean ended;
    private boolean dispatching;
    private boolean suspended;
    private volatile @Nullable RecordingAsyncContext context;

    DispatchTracker(ProtectedExchange exchange, Completion completion) {
        this.exchange = exchange;
        this.completion = completion;
    }

    /** Runs an asynchronous dispatch, of a protected request or any other. */
    public static void resume(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        if (request.getAttribute(ATTRIBUTE) instanceof DispatchTracker dispatches) {
            dispatches.dispatch(() -> ContainerQuirks.run(chain, request, response, dispatches.response()));
        } else {
            chain.doFilter(request, response);
        }
    }

    /** Runs the first dispatch. */
    void start() throws IOException, ServletException {
        exchange.request().setAttribute(ATTRIBUTE, this);
        exchange.request().allowAsync(this);
        exchange.response().callBackOn(this::callBack);
        dispatch(exchange::handle);
    }

    /** Returns the response that an asynchronous handler must write to. */
    BufferedResponse response() {
        return exchange.response();
    }

    /** Takes over a context that the handler has just started. */
    AsyncContext suspend(AsyncContext started, @Nullable String dispatchPath) {
        RecordingAsyncContext held =
                new RecordingAsyncContext(started, dispatchPath, () -> whenNotDispatching(() -> complete(started)));
        synchronized (this) {
            suspended = true;
        }
        context = held;
        exchange.suspend();
        started.addListener(this);
        return held;
    }

    @Nullable
    AsyncContext context() {
        return context;
    }

    /**
     * Calls a read or write listener as a container would: on one of its threads, after the dispatch, one at a time.
     */
    void callBack(Runnable callback) {
        AsyncContext started = context;
        if (started == null) {
            throw new IllegalStateException("Non-blocking I/O needs startAsync() first");
        }
        whenNotDispatching(() -> started.start(() -> {
            callbackLock.lock();
            try {
                callback.run();
            } finally {
                callbackLock.unlock();
            }
        }));
    }

    @Override
    public void onTimeout(AsyncEvent event) {
        endQuietly(() -> completion.aborted("the asynchronous request timed out"));
    }

    @Override
    public void onError(AsyncEvent event) {
        endQuietly(() -> completion.aborted("the asynchronous request was aborted"));
    }

    @Override
    public void onComplete(AsyncEvent event) {
        endQuietly(() -> {
            FilterLog.LOG.error("The filter did not see an asynchronous request end, so that request is in doubt."
                    + " Map the filter to /* for IdempotencyFilter.dispatcherTypes()");
            completion.aborted("the filter did not see the request end");
        });
        exchange.releaseBuffers();
    }

    @Override
    public void onStartAsync(AsyncEvent event) {
        // A new cycle drops its listeners, and suspend() adds this one again.
    }

    private void dispatch(Step handler) throws IOException, ServletException {
        synchronized (this) {
            dispatching = true;
            suspended = false;
        }
        try {
            handler.run();
        } catch (Throwable thrown) {
            end(() -> completion.threw(thrown));
            leaveDispatch();
            throw thrown;
        }
        if (!leaveDispatch()) {
            end(completion::answered);
        }
    }

    /** Returns whether the request goes on asynchronously. */
    private boolean leaveDispatch() {
        List<Runnable> due;
        boolean continues;
        synchronized (this) {
            dispatching = false;
            continues = suspended;
            due = List.copyOf(afterDispatch);
            afterDispatch.clear();
        }
        due.forEach(Runnable::run);
        return continues;
    }

    private void whenNotDispatching(Runnable task) {
        synchronized (this) {
            if (dispatching) {
                afterDispatch.add(task);
                return;
            }
        }
        task.run();
    }

    private void complete(AsyncContext started) {
        endQuietly(completion::answered);
        try {
            started.complete();
        } catch (IllegalStateException alreadyOver) {
            // A container completes the request itself when it finds that the client has gone.
            FilterLog.LOG.debug("An asynchronous request was already over: {}", alreadyOver.toString());
        }
    }

    private void endQuietly(Step step) {
        try {
            end(step);
        } catch (IOException | ServletException e) {
            FilterLog.LOG.debug("A response could not be sent: {}", e.toString());
        }
    }

    private void end(Step step) throws IOException, ServletException {
        completionLock.lock();
        try {
            if (!ended) {
                ended = true;
                step.run();
            }
        } finally {
            completionLock.unlock();
        }
    }
}
