package dev.semel.spring.internal.context;

import dev.semel.servlet.ProtectedRequest;
import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** The downstream key of the request that this thread is serving, where the filter protects it. */
public final class CurrentRequest {
    private static final String ATTRIBUTE = CurrentRequest.class.getName();

    private CurrentRequest() {}

    /** The key, if there is such a request. */
    public static @Nullable DownstreamKey current() {
        if (!(RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes servlet)) {
            return null;
        }
        HttpServletRequest request = servlet.getRequest();
        if (request.getAttribute(ATTRIBUTE) == null) {
            ProtectedRequest.of(request)
                    .map(it -> it.isTransactional() ? DownstreamKey.forbidden() : new DownstreamKey(it::downstreamKey))
                    .ifPresent(key -> request.setAttribute(ATTRIBUTE, key));
        }
        return (DownstreamKey) request.getAttribute(ATTRIBUTE);
    }
}
