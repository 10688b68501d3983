package dev.semel.internal.call;

import dev.semel.CallContext;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A context whose caller comes from a supplier.
 *
 * @param callerSetter makes a caller the current one, or is null if the application cannot
 * @param tenants the context that knows the tenant, or null in an application without tenants
 */
public record SuppliedContext(
        Supplier<@Nullable String> callers,
        @Nullable Consumer<@Nullable String> callerSetter,
        @Nullable CallContext tenants)
        implements CallContext {
    private static final String CALLER = "semel.caller";

    @Override
    public Map<String, String> save() {
        Map<String, String> saved = new HashMap<>(tenants == null ? Map.of() : tenants.save());
        String caller = callerSetter == null ? null : caller();
        if (caller != null) {
            saved.put(CALLER, caller);
        }
        return saved;
    }

    @Override
    public <V extends @Nullable Object> V callWith(Map<String, String> saved, Callable<V> work) throws Exception {
        Callable<V> inner = () -> tenants == null ? work.call() : tenants.callWith(saved, work);
        return callerSetter == null
                ? inner.call()
                : ThreadTenant.callWithValue(callers, callerSetter, saved.get(CALLER), inner);
    }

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
