package dev.semel;

import dev.semel.internal.call.SuppliedContext;
import dev.semel.internal.call.ThreadTenant;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells Semel who is calling and for which tenant, and restores the tenant on other threads. Give it to
 * {@link Semel.Builder#callContext}, or make it a bean in Spring:
 *
 * <pre>{@code
 * CallContext context = CallContext.ofTenant(TENANT::get, TENANT::set).withCaller(USER::get);
 * }</pre>
 *
 * <p>Semel reads it on the calling thread, for each call that does not set its own caller or tenant. Each caller and
 * each tenant has separate keys. Work, steps and resolvers run as the call's tenant, on every thread and node.
 */
public interface CallContext extends ThreadState {

    /** Returns the authenticated caller of the current thread, or null if there is none. */
    @Nullable
    String caller();

    /** Returns the tenant of the current thread, or null if there is none. */
    @Nullable
    String tenant();

    /**
     * Calls {@code work} on this thread with {@code tenant} as the current tenant, and then restores the previous
     * tenant.
     */
    <V extends @Nullable Object> V callAs(String tenant, Callable<V> work) throws Exception;

    /**
     * Returns whether this context can have a tenant. The default is true. It is false for a context from
     * {@link #ofCaller}.
     */
    default boolean hasTenants() {
        return true;
    }

    /** Saves nothing by default. Override it, with {@link #callWith}, so that durable work runs as its first caller. */
    @Override
    default Map<String, String> save() {
        return Map.of();
    }

    /** Restores nothing by default. Semel restores the tenant separately, with {@link #callAs}. */
    @Override
    default <V extends @Nullable Object> V callWith(Map<String, String> saved, Callable<V> work) throws Exception {
        return work.call();
    }

    /** Returns a context like {@link #ofCaller(Supplier)} that also restores the caller around durable work in the background. */
    static CallContext ofCaller(Supplier<@Nullable String> getter, Consumer<@Nullable String> setter) {
        return new SuppliedContext(
                Objects.requireNonNull(getter, "getter"), Objects.requireNonNull(setter, "setter"), null);
    }

    /** Returns a context that knows the caller, for an application without tenants. */
    static CallContext ofCaller(Supplier<@Nullable String> caller) {
        return new SuppliedContext(Objects.requireNonNull(caller, "caller"), null, null);
    }

    /**
     * Returns a context for a tenant that is kept for each thread, such as in a {@link ThreadLocal}.
     *
     * @param setter sets the current tenant; it receives null to clear the tenant
     */
    static CallContext ofTenant(Supplier<@Nullable String> getter, Consumer<@Nullable String> setter) {
        return new ThreadTenant(Objects.requireNonNull(getter, "getter"), Objects.requireNonNull(setter, "setter"));
    }

    /** Returns a context with this one's tenant and the given caller. */
    default CallContext withCaller(Supplier<@Nullable String> caller) {
        return new SuppliedContext(Objects.requireNonNull(caller, "caller"), null, this);
    }

    /** Returns a context like {@link #withCaller(Supplier)} that also restores the caller around durable work in the background. */
    default CallContext withCaller(Supplier<@Nullable String> getter, Consumer<@Nullable String> setter) {
        return new SuppliedContext(
                Objects.requireNonNull(getter, "getter"), Objects.requireNonNull(setter, "setter"), this);
    }
}
