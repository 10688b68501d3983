package dev.semel.spring.internal.context;

import dev.semel.http.internal.message.Request;
import dev.semel.servlet.internal.container.ServletRequests;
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
import org.springframework.util.ClassUtils;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** Who is calling, according to Spring Security or else the servlet container. */
public final class Principals {
    private static final boolean SECURITY = isPresent("org.springframework.security.core.Authentication");
    private static final boolean SERVLETS = isPresent("jakarta.servlet.http.HttpServletRequest")
            && isPresent("org.springframework.web.context.request.ServletRequestAttributes");

    private Principals() {}

    /** Whether the application has principals that a task on another thread would not see. */
    public static boolean dependOnThread() {
        return SECURITY || SERVLETS;
    }

    /** The authenticated principal, if there is one. */
    public static @Nullable Principal current() {
        Principal principal = SECURITY ? Security.principal() : null;
        return principal == null && SERVLETS ? Container.principal() : principal;
    }

    /** Whether this thread is serving a servlet request. */
    static boolean isInRequest() {
        return SERVLETS && RequestContextHolder.getRequestAttributes() != null;
    }

    /** The head of the servlet request that this thread is serving, if there is one. */
    public static @Nullable Request request() {
        return SERVLETS ? Container.head() : null;
    }

    /** The authorities that Spring Security has granted to the principal, apart from how it logged in. */
    public static Set<String> authorities() {
        return SECURITY ? Security.authorities() : Set.of();
    }

    /** Whether this is Spring Security's way of refusing a call. */
    public static boolean isDenial(Throwable thrown) {
        return SECURITY && Security.isDenial(thrown);
    }

    /** An exception that Spring Security answers with 403. */
    public static RuntimeException denial(String reason) {
        return SECURITY ? Security.denial(reason) : new IllegalStateException(reason);
    }

    private static boolean isPresent(String className) {
        return ClassUtils.isPresent(className, Principals.class.getClassLoader());
    }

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

    private static final class Container {
        static @Nullable Request head() {
            return RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes attributes
                    ? ServletRequests.head(attributes.getRequest())
                    : null;
        }

        static @Nullable Principal principal() {
            return RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes attributes
                    ? attributes.getRequest().getUserPrincipal()
                    : null;
        }
    }
}
