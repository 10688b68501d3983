package dev.semel.servlet.internal.exchange;

import dev.semel.CallContext;
import dev.semel.http.HttpRules;
import dev.semel.http.internal.caller.Caller;
import dev.semel.http.internal.caller.CallerIdentifier;
import dev.semel.http.internal.message.Request;
import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;

/**
 * Notices a cancellation that has missed the application's authentication, as when that covers only {@code /api/**} or
 * a session has ended. It would cancel an anonymous caller's key, and the user's request would still run. Thread-safe.
 */
public final class CallerWatch {
    /** Spring Security sets this attribute on every request, also on one that none of its filter chains matches. */
    private static final String SPRING_SECURITY = "org.springframework.security.web.FilterChainProxy.APPLIED";

    private final CallerLookup callers;
    private final CallerIdentifier identifier;
    private final boolean hasCallerHeader;
    private volatile boolean sawCaller;

    public CallerWatch(HttpRules rules, CallerLookup callers) {
        this.callers = callers;
        this.identifier = new CallerIdentifier(rules);
        this.hasCallerHeader = rules.callerHeader().isPresent();
    }

    /** Learns from a request to the application whether it has principals. */
    void observe(HttpServletRequest request) {
        if (!sawCaller && request.getAttribute(SPRING_SECURITY) == null && request.getUserPrincipal() != null) {
            sawCaller = true;
        }
    }

    /** Learns the same from the caller that a key was given to. */
    void observe(Caller caller) {
        if (!sawCaller && caller.name() != null) {
            sawCaller = true;
        }
    }

    boolean isNamed(HttpServletRequest request) {
        return callers.of(request).name() != null;
    }

    /**
     * Returns whether the same sender could have a caller or a tenant at another path, and has none here. Having no
     * credential proves little: it may be in the request's query or path, or in a cookie for that path alone.
     */
    boolean mayBeUnrecognized(HttpServletRequest request, Request head) {
        CallContext context = callers.context();
        boolean lacksTenant = context != null && context.hasTenants() && isBlank(context.tenant());
        boolean namesCallers = callers.function() != null || sawCaller;
        boolean mayNameCallers = context != null || request.getAttribute(SPRING_SECURITY) != null;
        boolean hasCredential = head.headers().first("Authorization") != null
                || head.headers().first("Cookie") != null
                || (!hasCallerHeader && identifier.knows(head));
        return lacksTenant || ((namesCallers || (mayNameCallers && hasCredential)) && !isNamed(request));
    }

    private static boolean isBlank(@Nullable String text) {
        return text == null || text.isBlank();
    }
}
