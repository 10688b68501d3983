package dev.semel.spring.internal.method;

import java.security.Principal;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.security.authentication.AuthenticationTrustResolver;
import org.springframework.security.authentication.AuthenticationTrustResolverImpl;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.util.ClassUtils;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** Who is calling, according to Spring Security or else the servlet container. */
final class Principals {
    private static final boolean SECURITY = isPresent("org.springframework.security.core.Authentication");
    private static final boolean SERVLETS = isPresent("jakarta.servlet.http.HttpServletRequest")
            && isPresent("org.springframework.web.context.request.ServletRequestAttributes");

    private Principals() {}

    /** Whether the application has principals that a task on another thread would not see. */
    static boolean dependOnThread() {
        return SECURITY || SERVLETS;
    }

    /** The authenticated principal's name, if there is one. */
    static @Nullable String currentName() {
        Principal principal = SECURITY ? Security.principal() : null;
        if (principal == null && SERVLETS) {
            principal = Container.principal();
        }
        // A principal without a name must be refused, not taken for an anonymous caller.
        return principal == null ? null : Objects.requireNonNullElse(principal.getName(), "");
    }

    private static boolean isPresent(String className) {
        return ClassUtils.isPresent(className, Principals.class.getClassLoader());
    }

    private static final class Security {
        private static final AuthenticationTrustResolver TRUST = new AuthenticationTrustResolverImpl();

        static @Nullable Principal principal() {
            Authentication authentication = SecurityContextHolder.getContext().getAuthentication();
            return TRUST.isAuthenticated(authentication) ? authentication : null;
        }
    }

    private static final class Container {
        static @Nullable Principal principal() {
            return RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes attributes
                    ? attributes.getRequest().getUserPrincipal()
                    : null;
        }
    }
}
