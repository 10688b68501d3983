package dev.semel.spring.internal.tenant;

import java.lang.reflect.Method;
import java.net.URI;
import java.net.URL;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Finds a principal's issuer and tenant, since its name is unique only within them. They are only added to the
 * credential, so a wrong guess can refuse a retry but never run it twice. Stored records depend on these names.
 */
final class PrincipalTenant {
    private static final List<String> CLAIMS = List.of("iss", "tid", "tenant", "tenant_id", "tenantId", "org_id");
    private static final List<String> TENANT_GETTERS = List.of("getTenant", "getTenantId", "tenant", "tenantId");
    private static final List<String> HOLDER_GETTERS =
            List.of("getClaims", "getAttributes", "getPrincipal", "getDetails");

    private static final ClassValue<List<Method>> GETTERS_BY_TYPE = getters(
            Stream.concat(TENANT_GETTERS.stream(), HOLDER_GETTERS.stream()).toList());
    private static final ClassValue<List<Method>> ID_GETTER_BY_TYPE = getters(List.of("getId", "id"));

    private PrincipalTenant() {}

    /** Returns the values that were found, or the empty string. */
    static String of(@Nullable Object principal) {
        Set<String> found = new TreeSet<>();
        collect(principal, true, found);
        return String.join("\n", found);
    }

    private static ClassValue<List<Method>> getters(List<String> names) {
        return new ClassValue<>() {
            @Override
            protected List<Method> computeValue(Class<?> type) {
                return names.stream()
                        .flatMap(
                                name -> Stream.ofNullable(ClassUtils.getMethodIfAvailable(type, name, new Class<?>[0])))
                        .filter(Method::trySetAccessible)
                        .toList();
            }
        };
    }

    /** Spring Security's authentication holds the user or the token one level down. */
    private static void collect(@Nullable Object holder, boolean mayDescend, Set<String> found) {
        if (holder instanceof Map<?, ?> claims) {
            CLAIMS.forEach(name -> add(orNull(() -> claims.get(name)), found));
        } else if (holder != null) {
            for (Method getter : GETTERS_BY_TYPE.get(holder.getClass())) {
                Object value = orNull(() -> ReflectionUtils.invokeMethod(getter, holder));
                if (TENANT_GETTERS.contains(getter.getName())) {
                    add(value, found);
                    add(idOf(value), found);
                } else if (mayDescend || value instanceof Map) {
                    collect(value, false, found);
                }
            }
        }
    }

    /** A tenant may be an entity. */
    private static @Nullable Object idOf(@Nullable Object tenant) {
        Method getter = tenant == null
                ? null
                : ID_GETTER_BY_TYPE.get(tenant.getClass()).stream().findFirst().orElse(null);
        return getter == null ? null : orNull(() -> ReflectionUtils.invokeMethod(getter, tenant));
    }

    /** A getter may throw: on a lazy field of a user entity, or because there is no tenant. */
    private static @Nullable Object orNull(Supplier<@Nullable Object> part) {
        try {
            return part.get();
        } catch (RuntimeException notShown) {
            return null;
        }
    }

    /** Only a value whose text is the same on every request counts. */
    private static void add(@Nullable Object value, Set<String> found) {
        if (Stream.of(CharSequence.class, Number.class, UUID.class, Enum.class, URL.class, URI.class)
                .anyMatch(type -> type.isInstance(value))) {
            found.add(Objects.toString(value));
        }
    }
}
