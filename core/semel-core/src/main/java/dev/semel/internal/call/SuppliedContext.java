package dev.semel.internal.call;

import dev.semel.CallContext;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A context whose caller comes from a supplier.
 *
 * @param tenants the context that knows the tenant, or null in an application without tenants
 */
public record SuppliedContext(
        Supplier<@Nullable String> callers, @Nullable CallContext tenants) implements CallContext {

    @Override
    public @Nullable String caller() {
        return callers.get();
    }

    @Override
    public @Nullable String tenant() {
        return tenants == null ? null : tenants.tenant();
    }

    @Override
    public boolean hasTenants() {
        return tenants != null && tenants.hasTenants();
    }

    @Override
    public <V extends @Nullable Object> V callAs(String tenant, Callable<V> work) throws Exception {
        return tenants == null ? work.call() : tenants.callAs(tenant, work);
    }
}
