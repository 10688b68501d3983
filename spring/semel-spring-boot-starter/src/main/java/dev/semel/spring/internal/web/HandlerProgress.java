package dev.semel.spring.internal.web;

import dev.semel.RefusedException;
import dev.semel.spring.Idempotent;
import dev.semel.spring.UnusableKeyException;
import dev.semel.spring.internal.context.InDoubtMarker;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.method.support.InvocableHandlerMethod;

/** How far a protected request has come on its way from the interceptors into its handler's own code. */
final class HandlerProgress {
    private static final String ATTRIBUTE = HandlerProgress.class.getName();
    private static final ThreadLocal<HandlerProgress> CURRENT = new ThreadLocal<>();

    private final boolean watched;
    private boolean entered;
    private boolean returned;

    private HandlerProgress(boolean watched) {
        this.watched = watched;
    }

    /** Calls the adapter of a request's first handler, and notes how far it comes. */
    static <V extends @Nullable Object> V watch(HttpServletRequest request, Object handler, Callable<V> adapter)
            throws Exception {
        HandlerProgress run =
                new HandlerProgress(handler instanceof HandlerMethod method && ControllerProxies.reportEntryTo(method));
        request.setAttribute(ATTRIBUTE, run);
        CURRENT.set(run);
        try {
            V result = adapter.call();
            run.returned = true;
            return result;
        } finally {
            CURRENT.remove();
        }
    }

    /** Whether a handler of this request has been reached. */
    static boolean hasBegun(HttpServletRequest request) {
        return request.getAttribute(ATTRIBUTE) != null;
    }

    /** Notes that this thread's request has passed all the advice on its controller. */
    static void enter() {
        HandlerProgress run = CURRENT.get();
        if (run != null) {
            run.entered = true;
        }
    }

    /** False only if this exception is known to have come before any handler's own code ran. */
    static boolean mayHaveRun(HttpServletRequest request, @Nullable Object handler, Exception thrown) {
        if (!(request.getAttribute(ATTRIBUTE) instanceof HandlerProgress run)) {
            return request.getDispatcherType() != DispatcherType.REQUEST;
        }
        if (run.returned || request.getDispatcherType() != DispatcherType.REQUEST) {
            return true;
        }
        boolean stopped = run.watched ? !run.entered : cameFromAnArgument(thrown);
        return !stopped && !isRefusalOfHandler(handler, thrown);
    }

    private static boolean cameFromAnArgument(Exception thrown) {
        List<String> calls = Arrays.stream(thrown.getStackTrace())
                .filter(frame -> frame.getClassName().equals(InvocableHandlerMethod.class.getName()))
                .map(StackTraceElement::getMethodName)
                .toList();
        return calls.contains("getMethodArgumentValues") && !calls.contains("doInvoke");
    }

    /** An annotated handler guards its own effects, so its refusal is the whole request's. */
    private static boolean isRefusalOfHandler(@Nullable Object handler, Exception thrown) {
        return (thrown instanceof RefusedException || thrown instanceof UnusableKeyException)
                && !InDoubtMarker.isOn(thrown)
                && handler instanceof HandlerMethod method
                && method.hasMethodAnnotation(Idempotent.class);
    }
}
