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

/** What the application says of the current thread's tenant: through its {@link CallContext}, or else Hibernate. */
public final class TenantSource {

    private final @Nullable CallContext context;
    private final Supplier<List<Supplier<String>>> hibernate;

    /** For the application with these beans. Hibernate is looked at on first need, since it starts late. */
    public TenantSource(ListableBeanFactory beans) {
        context = beans.getBeanProvider(CallContext.class).getIfAvailable();
        hibernate = SingletonSupplier.of(
                () -> Libraries.HIBERNATE && !canBeRestored() ? HibernateTenants.in(beans) : List.of());
    }

    /** The application's context, if it has one. */
    public @Nullable CallContext context() {
        return context;
    }

    /** Whether a {@link CallContext} knows the tenant, so that Semel can set it on its own threads. */
    public boolean canBeRestored() {
        return context != null && context.hasTenants();
    }

    /** The current tenant, if there is one. */
    public @Nullable String current() {
        return context != null && context.hasTenants() ? context.tenant() : ofHibernate();
    }

    /**
     * The tenant that must join a call's credential, because it has no keys of its own: what Hibernate and the principal
     * show, where no {@link CallContext} knows the tenant.
     */
    public Optional<String> forCredential(@Nullable Principal principal) {
        String shown =
                canBeRestored() ? "" : Objects.requireNonNullElse(ofHibernate(), "") + PrincipalTenant.of(principal);
        return Optional.of(shown).filter(text -> !text.isEmpty());
    }

    /** The current tenant, if only Hibernate knows it. */
    public @Nullable String ofHibernate() {
        List<Supplier<String>> resolvers = hibernate.get();
        return resolvers.isEmpty()
                ? null
                : resolvers.stream().map(Supplier::get).collect(Collectors.joining("\n"));
    }

    /** A text that differs between any two callers, and any two tenants, that the application has named. */
    public String identity() {
        String caller = context == null ? "" : Objects.requireNonNullElse(context.caller(), "");
        return caller.length() + ":" + caller + Objects.requireNonNullElse(current(), "");
    }

    /**
     * Checks that a resolver would be asked about the right tenant's data.
     *
     * @throws IllegalStateException if it would not
     */
    public void checkResolversCanWork() {
        if (!hibernate.get().isEmpty()) {
            throw new IllegalStateException("Semel would ask a resolver without its tenant, because Hibernate's"
                    + " CurrentTenantIdentifierResolver can name a tenant but not set one. Add a bean such as"
                    + " CallContext.ofTenant(TENANT::get, TENANT::set)");
        }
    }
}
