package dev.semel.spring.internal.tenant;

import dev.semel.CallContext;
import dev.semel.spring.internal.Libraries;
import java.security.Principal;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.util.function.SingletonSupplier;

/** Finds the current thread's tenant: from the application's {@link CallContext}, or else from Hibernate. */
public final class TenantSource {

    private final @Nullable CallContext context;
    private final Supplier<List<Supplier<String>>> hibernate;

    /** Looks up Hibernate's resolvers on first use, since Hibernate starts late. */
    public TenantSource(ListableBeanFactory beans) {
        context = beans.getBeanProvider(CallContext.class).getIfAvailable();
        hibernate = SingletonSupplier.of(
                () -> Libraries.HIBERNATE && !hasTenantContext() ? HibernateTenants.in(beans) : List.of());
    }

    public @Nullable CallContext context() {
        return context;
    }

    /** Returns whether a {@link CallContext} knows the tenant, so that Semel can set it on its own threads. */
    public boolean hasTenantContext() {
        return context != null && context.hasTenants();
    }

    public @Nullable String current() {
        return context != null && context.hasTenants() ? context.tenant() : ofHibernate();
    }

    /**
     * Returns the tenant to add to a call's credential. Without a {@link CallContext} for tenants, they share one set
     * of keys, so the tenant that Hibernate and the principal show must be compared instead.
     */
    public Optional<String> forCredential(@Nullable Principal principal) {
        String shown =
                hasTenantContext() ? "" : Objects.requireNonNullElse(ofHibernate(), "") + PrincipalTenant.of(principal);
        return Optional.of(shown).filter(text -> !text.isEmpty());
    }

    /** Returns the current tenant, if only Hibernate knows it. */
    public @Nullable String ofHibernate() {
        List<Supplier<String>> resolvers = hibernate.get();
        return resolvers.isEmpty()
                ? null
                : resolvers.stream().map(Supplier::get).collect(Collectors.joining("\n"));
    }

    /** Returns a text that differs between any two callers, and any two tenants, that the application names. */
    public String identity() {
        String caller = context == null ? "" : Objects.requireNonNullElse(context.caller(), "");
        return caller.length() + ":" + caller + Objects.requireNonNullElse(current(), "");
    }

    /** Throws {@link IllegalStateException} unless a resolver would be asked about the right tenant's data. */
    public void checkResolversCanWork() {
        checkCanRestore("ask a resolver");
    }

    /** Throws {@link IllegalStateException} unless durable work would be finished on the right tenant's data. */
    public void checkDurableWorkCanRun() {
        checkCanRestore("finish durable work");
    }

    private void checkCanRestore(String action) {
        if (!hibernate.get().isEmpty()) {
            throw new IllegalStateException("Semel would " + action + " without its tenant, because Hibernate's"
                    + " CurrentTenantIdentifierResolver can name a tenant but not set one. Add a bean such as"
                    + " CallContext.ofTenant(TENANT::get, TENANT::set)");
        }
    }
}
