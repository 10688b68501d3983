package dev.semel.spring.internal.context;

import dev.semel.spring.internal.Libraries;
import java.security.Principal;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.authentication.AuthenticationTrustResolver;
import org.springframework.security.authentication.AuthenticationTrustResolverImpl;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.AuthenticationException;
import org.springframework.security.core.context.SecurityContextHolder;

/** Reads the current principal from Spring Security, or else from the servlet container. */
public final class Principals {

    private Principals() {}

    /** Returns the authenticated principal, if there is one. */
    public static @Nullable Principal current() {
        Principal principal = Libraries.SPRING_SECURITY ? Security.principal() : null;
        return principal == null && Libraries.SERVLETS ? CurrentRequest.principal() : principal;
    }

    /** Returns the principal's authorities, without those that only say how it logged in. */
    public static Set<String> authorities() {
        return Libraries.SPRING_SECURITY ? Security.authorities() : Set.of();
    }

    /** Returns whether an {@code Authentication} is of a user who has logged in. It needs Spring Security. */
    static boolean isAuthenticated(Object authentication) {
        return Security.isAuthenticated(authentication);
    }

    /** Returns whether Spring Security throws this exception to refuse a call. */
    public static boolean isDenial(Throwable thrown) {
        return Libraries.SPRING_SECURITY && Security.isDenial(thrown);
    }

    /** Returns an exception that Spring Security answers with 403. */
    public static RuntimeException denial(String reason) {
        return Libraries.SPRING_SECURITY ? Security.denial(reason) : new IllegalStateException(reason);
    }

    /** A separate class, so that it is loaded only where Spring Security is present. */
    private static final class Security {
        private static final AuthenticationTrustResolver TRUST = new AuthenticationTrustResolverImpl();

        static Set<String> authorities() {
            Authentication principal = principal();
            return Stream.ofNullable(principal)
                    .flatMap(it -> it.getAuthorities().stream())
                    .flatMap(authority -> Stream.ofNullable(authority.getAuthority()))
                    .filter(name -> !name.startsWith("FACTOR_"))
                    .collect(Collectors.toSet());
        }

        static boolean isAuthenticated(Object authentication) {
            return TRUST.isAuthenticated((Authentication) authentication);
        }

        static boolean isDenial(Throwable thrown) {
            return thrown instanceof AccessDeniedException || thrown instanceof AuthenticationException;
        }

        static RuntimeException denial(String reason) {
            return new AccessDeniedException(reason);
        }

        static @Nullable Authentication principal() {
            Authentication authentication = SecurityContextHolder.getContext().getAuthentication();
            return TRUST.isAuthenticated(authentication) ? authentication : null;
        }
    }
}
