package dev.semel.spring.internal.durable;

import dev.semel.CallContext;
import dev.semel.ThreadState;
import dev.semel.spring.internal.Libraries;
import dev.semel.spring.internal.context.CurrentRequest;
import dev.semel.spring.internal.context.FirstCaller;
import dev.semel.spring.internal.context.Principals;
import dev.semel.spring.internal.context.SavedPrincipal;
import dev.semel.spring.internal.tenant.TenantSource;
import java.security.Principal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Carries the {@link FirstCaller} to every attempt. Its keys are stored, so they must not change. */
record CallerState(TenantSource tenants) implements ThreadState {
    private static final String DECLARED = "spring.caller";
    private static final String NAME = "spring.principal";
    private static final String AUTHORITY = "spring.authority.";
    private static final String TENANT = "spring.principal-tenant";
    private static final String HAS_TENANT = "spring.has-tenant";
    private static final String IN_REQUEST = "spring.request";

    @Override
    public Map<String, String> save() {
        FirstCaller caller = Objects.requireNonNullElseGet(FirstCaller.current(), this::ofThisThread);
        Map<String, String> saved = new HashMap<>();
        Optional.ofNullable(caller.declared()).ifPresent(name -> saved.put(DECLARED, name));
        Optional.ofNullable(caller.principalTenant()).ifPresent(tenant -> saved.put(TENANT, tenant));
        if (caller.inRequest()) {
            saved.put(IN_REQUEST, "true");
        }
        if (tenants.hasTenantContext() && tenants.current() != null) {
            saved.put(HAS_TENANT, "true");
        }
        SavedPrincipal principal = caller.principal();
        if (principal != null) {
            saved.put(NAME, principal.name());
            for (int i = 0; i < principal.authorities().size(); i++) {
                saved.put(AUTHORITY + i, principal.authorities().get(i));
            }
        }
        return saved;
    }

    @Override
    public <V extends @Nullable Object> V callWith(Map<String, String> saved, Callable<V> work) throws Exception {
        String name = saved.get(NAME);
        List<String> authorities = IntStream.iterate(0, i -> saved.containsKey(AUTHORITY + i), i -> i + 1)
                .mapToObj(i -> Objects.requireNonNull(saved.get(AUTHORITY + i)))
                .toList();
        SavedPrincipal principal = name == null ? null : new SavedPrincipal(name, authorities, true);
        return new FirstCaller(saved.get(DECLARED), principal, saved.get(TENANT), saved.containsKey(IN_REQUEST))
                .call(saved.containsKey(HAS_TENANT) ? inCurrentTenant(work) : work);
    }

    /** The engine has set the tenant. It is set again, since the application may keep it in the replaced authentication. */
    private <V extends @Nullable Object> Callable<V> inCurrentTenant(Callable<V> work) {
        CallContext context = tenants.context();
        String tenant = context == null ? null : context.tenant();
        return context == null || tenant == null ? work : () -> context.callAs(tenant, work);
    }

    private FirstCaller ofThisThread() {
        CallContext context = tenants.context();
        Principal principal = Principals.current();
        return new FirstCaller(
                context == null ? null : context.caller(),
                principal == null ? null : SavedPrincipal.of(principal),
                tenants.forCredential(principal).orElse(null),
                Libraries.SERVLETS && CurrentRequest.isPresent());
    }
}
