package dev.semel.spring.internal.context;

import dev.semel.spring.internal.Libraries;
import java.security.Principal;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolder;

/** All that durable work keeps of a principal. It has no credential, token or details. */
public record SavedPrincipal(String name, List<String> authorities, boolean authenticated) implements Principal {

    public static SavedPrincipal of(Principal principal) {
        SavedPrincipal authentication = Libraries.SPRING_SECURITY ? Security.save(principal) : null;
        return authentication != null ? authentication : new SavedPrincipal(nameOf(principal), List.of(), true);
    }

    /** Calls work with a principal, or with none, in Spring Security's context if the application has one. */
    static <V extends @Nullable Object> V callAs(@Nullable SavedPrincipal principal, Callable<V> work)
            throws Exception {
        return Libraries.SPRING_SECURITY ? Security.callAs(principal, work) : work.call();
    }

    /** Returns this as an {@code Authentication} where Spring Security is present. */
    public Principal restore() {
        return Libraries.SPRING_SECURITY ? (Principal) Security.restore(this) : this;
    }

    @Override
    public String getName() {
        return name;
    }

    private static String nameOf(Principal principal) {
        return Objects.requireNonNullElse(principal.getName(), "");
    }

    /** A separate class, so that it is loaded only where Spring Security is present. */
    private static final class Security {
        static @Nullable SavedPrincipal save(Principal principal) {
            if (!(principal instanceof Authentication authentication)) {
                return null;
            }
            List<String> authorities = authentication.getAuthorities().stream()
                    .flatMap(authority -> Stream.ofNullable(authority.getAuthority()))
                    .filter(authority -> !authority.isBlank())
                    .toList();
            return new SavedPrincipal(nameOf(principal), authorities, Principals.isAuthenticated(authentication));
        }

        static Authentication restore(SavedPrincipal saved) {
            Authentication authentication = UsernamePasswordAuthenticationToken.authenticated(
                    saved.name, null, AuthorityUtils.createAuthorityList(saved.authorities));
            if (!saved.authenticated) {
                authentication.setAuthenticated(false);
            }
            return authentication;
        }

        static <V extends @Nullable Object> V callAs(@Nullable SavedPrincipal principal, Callable<V> work)
                throws Exception {
            SecurityContext outer = SecurityContextHolder.getContext();
            SecurityContext context = SecurityContextHolder.createEmptyContext();
            context.setAuthentication(principal == null ? null : restore(principal));
            SecurityContextHolder.setContext(context);
            try {
                return work.call();
            } finally {
                SecurityContextHolder.setContext(outer);
            }
        }
    }
}
