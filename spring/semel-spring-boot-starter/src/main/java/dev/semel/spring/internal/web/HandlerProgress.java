package dev.semel.spring.internal.web;

import dev.semel.spring.Idempotent;
import dev.semel.spring.internal.context.InDoubtMarker;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.method.support.InvocableHandlerMethod;

/** Tracks whether a protected request has passed the interceptors and entered its handler's own code. */
final class HandlerProgress {
    private static final String ATTRIBUTE = HandlerProgress.class.getName();
    private static final ThreadLocal<HandlerProgress> CURRENT = new ThreadLocal<>();

    private final boolean watched;
    private boolean entered;
    private boolean returned;

    private HandlerProgress(boolean watched) {
        this.watched = watched;
    }

    /** Calls the adapter of a request's first handler, and tracks the progress. */
    static <V extends @Nullable Object> V watch(HttpServletRequest request, Object handler, Callable<V> adapter)
            throws Exception {
        HandlerProgress progress = new HandlerProgress(
                handler instanceof HandlerMethod method && ControllerProxies.reportsEntryOf(method));
        request.setAttribute(ATTRIBUTE, progress);
        CURRENT.set(progress);
        try {
            V result = adapter.call();
            progress.returned = true;
            return result;
        } finally {
            CURRENT.remove();
        }
    }

    /** Returns whether this request has reached a handler. */
    static boolean hasBegun(HttpServletRequest request) {
        return request.getAttribute(ATTRIBUTE) != null;
    }

    /** Notes that this thread's request has passed all the advice on its controller. */
    static void enter() {
        HandlerProgress progress = CURRENT.get();
        if (progress != null) {
            progress.entered = true;
        }
    }

    /** Returns false only if this exception is known to have come before any handler's own code ran. */
    static boolean mayHaveRun(HttpServletRequest request, @Nullable Object handler, Exception thrown) {
        if (!(request.getAttribute(ATTRIBUTE) instanceof HandlerProgress progress)) {
            return request.getDispatcherType() != DispatcherType.REQUEST;
        }
        if (progress.returned || request.getDispatcherType() != DispatcherType.REQUEST) {
            return true;
        }
        boolean stopped = progress.watched ? !progress.entered : cameFromAnArgument(thrown);
        return !stopped && !isRefusalOfHandler(handler, thrown);
    }

    private static boolean cameFromAnArgument(Exception thrown) {
        List<String> calls = Arrays.stream(thrown.getStackTrace())
                .filter(frame -> frame.getClassName().equals(InvocableHandlerMethod.class.getName()))
                .map(StackTraceElement::getMethodName)
                .toList();
        return calls.contains("getMethodArgumentValues") && !calls.contains("doInvoke");
    }

    /** An annotated handler protects its own effects, so its refusal means that the whole request had no effect. */
    private static boolean isRefusalOfHandler(@Nullable Object handler, Exception thrown) {
        return InDoubtMarker.isRefusal(thrown)
                && !InDoubtMarker.isOn(thrown)
                && handler instanceof HandlerMethod method
                && method.hasMethodAnnotation(Idempotent.class);
    }
}
