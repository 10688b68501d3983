package dev.semel.servlet.internal.exchange;

import dev.semel.CallContext;
import dev.semel.http.internal.caller.Caller;
import dev.semel.http.internal.message.Request;
import jakarta.servlet.http.HttpServletRequest;
import java.security.Principal;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Asks the application who sent a request. The caller function comes first, then the context. The principal is used
 * only if there is no function.
 */
public record CallerLookup(
        @Nullable Function<HttpServletRequest, Optional<String>> function,
        @Nullable CallContext context,
        Function<HttpServletRequest, Optional<String>> tenant) {

    /** Adds the tenant to the request's head, which makes it part of the credential. */
    Request withTenant(Request head, HttpServletRequest request) {
        return tenant.apply(request).map(head::ofTenant).orElse(head);
    }

    Caller of(HttpServletRequest request) {
        Caller named =
                Caller.of(function == null ? null : function.apply(request).orElse(null), null);
        if (named.declared()) {
            return named;
        }
        Principal principal = function == null ? request.getUserPrincipal() : null;
        return Caller.of(context == null ? null : context.caller(), principal == null ? null : principal.getName());
    }
}
