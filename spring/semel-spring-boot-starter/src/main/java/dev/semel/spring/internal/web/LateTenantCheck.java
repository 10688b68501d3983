package dev.semel.spring.internal.web;

import dev.semel.servlet.ProtectedRequest;
import dev.semel.spring.internal.tenant.TenantSource;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Objects;

/**
 * Refuses a request whose tenant is set only after the filter, where that would do harm: its transaction is already
 * open on another tenant's data, or its resolver would be asked about that data.
 */
public record LateTenantCheck(TenantSource tenants) {
    private static final String ATTRIBUTE = LateTenantCheck.class.getName();

    /** Wraps the chain behind the filter, so that it first records the tenant that the filter saw. */
    public FilterChain recordingTenant(FilterChain chain) {
        return (request, response) -> {
            if (request.getDispatcherType() == DispatcherType.REQUEST
                    && ProtectedRequest.of(request).isPresent()) {
                request.setAttribute(ATTRIBUTE, tenants.current());
            }
            chain.doFilter(request, response);
        };
    }

    /** Throws, and frees the key, if the request must not reach its handler. */
    void check(HttpServletRequest request, ProtectedRequest protection) {
        if ((protection.isTransactional() || protection.hasDoubtPolicy())
                && !Objects.equals(request.getAttribute(ATTRIBUTE), tenants.current())) {
            protection.nothingHappened();
            throw new IllegalStateException("The request was not carried out, because its tenant was set after Semel's"
                    + " filter, too late for its path's "
                    + (protection.isTransactional() ? "transaction" : "resolver or rerun")
                    + ". Set the tenant in a filter whose order is below semel.http.filter-order, or give the path"
                    + " guarantee: none and use @Idempotent");
        }
    }
}
