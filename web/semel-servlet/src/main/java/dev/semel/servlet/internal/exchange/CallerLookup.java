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
 * Asks the application who sent a request: its own function if it gave one, then its context, and without a function
 * the principal.
 */
public record CallerLookup(
        @Nullable Function<HttpServletRequest, Optional<String>> function,
        @Nullable CallContext context,
        Function<HttpServletRequest, Optional<String>> tenant) {

    /** The request's head, with the tenant that joins its credential. */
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
