package dev.semel.spring.internal.context;

import dev.semel.http.internal.message.Request;
import dev.semel.servlet.ProtectedRequest;
import dev.semel.servlet.internal.container.ServletRequests;
import dev.semel.spring.internal.Libraries;
import jakarta.servlet.http.HttpServletRequest;
import java.security.Principal;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** Reads the servlet request that this thread is serving. Use it only where {@link Libraries#SERVLETS} is true. */
public final class CurrentRequest {
    private static final String KEY_ATTRIBUTE = DownstreamKey.class.getName();

    private CurrentRequest() {}

    public static boolean isPresent() {
        return RequestContextHolder.getRequestAttributes() != null;
    }

    /** Returns the request without its body, or null if there is none. */
    public static @Nullable Request head() {
        return find().map(ServletRequests::head).orElse(null);
    }

    /** Calls work as if this thread served no request. */
    static <V extends @Nullable Object> V callWithout(Callable<V> work) throws Exception {
        RequestAttributes request = RequestContextHolder.getRequestAttributes();
        RequestContextHolder.resetRequestAttributes();
        try {
            return work.call();
        } finally {
            RequestContextHolder.setRequestAttributes(request);
        }
    }

    static @Nullable Principal principal() {
        return find().map(HttpServletRequest::getUserPrincipal).orElse(null);
    }

    /** Returns the downstream key, or null unless there is a request that the filter protects. */
    static @Nullable DownstreamKey downstreamKey() {
        return find().map(CurrentRequest::keyOf).orElse(null);
    }

    private static @Nullable DownstreamKey keyOf(HttpServletRequest request) {
        if (request.getAttribute(KEY_ATTRIBUTE) == null) {
            ProtectedRequest.of(request)
                    .map(it -> it.isTransactional() ? DownstreamKey.forbidden() : new DownstreamKey(it::downstreamKey))
                    .ifPresent(key -> request.setAttribute(KEY_ATTRIBUTE, key));
        }
        return (DownstreamKey) request.getAttribute(KEY_ATTRIBUTE);
    }

    public static Optional<HttpServletRequest> find() {
        return RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes attributes
                ? Optional.of(attributes.getRequest())
                : Optional.empty();
    }
}
