package dev.semel.spring.internal.tenant;

import dev.semel.CallContext;
import dev.semel.Resolution;
import dev.semel.Resolver;
import dev.semel.http.StoredResponse;
import dev.semel.spring.Idempotent;
import dev.semel.spring.Runs;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.security.Principal;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.hibernate.context.spi.CurrentTenantIdentifierResolver;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/**
 * The parts of an application with tenants. A request names its tenant in {@code X-Tenant} or in its token, which is
 * {@code USER@TENANT}. A filter sets the tenant, or under {@code /late} an interceptor does.
 */
public final class TenantShop {
    public static final ThreadLocal<String> TENANT = new ThreadLocal<>();

    private TenantShop() {}

    public static <V> V as(String tenant, Callable<V> work) throws Exception {
        return CallContext.ofTenant(TENANT::get, TENANT::set).callAs(tenant, work);
    }

    /** As a JWT's principal does, this shows its claims. */
    public record Token(String getName, Map<String, Object> getClaims) implements Principal {}

    @RestController
    public static class Orders implements WebMvcConfigurer {
        @PostMapping({"/{when}/filtered/{key}", "/{when}/transactional/{key}", "/{when}/asked/{key}"})
        public String filtered(@PathVariable String key) {
            return order(key);
        }

        @PostMapping("/{when}/annotated/{key}")
        @Idempotent(name = "order", key = "#key")
        public String annotated(@PathVariable String key) {
            return order(key);
        }

        @PostMapping("/{when}/declared/{key}")
        @Idempotent(name = "declared", key = "#key", caller = "'shop'")
        public String declared(@PathVariable String key) {
            return order(key);
        }

        private static String order(String key) {
            return TENANT.get() + " " + Runs.count(key);
        }

        @Bean
        Resolver<StoredResponse> findResponse() {
            return inquiry -> Resolution.notHappened();
        }

        @Bean
        FilterRegistrationBean<Filter> login() {
            FilterRegistrationBean<Filter> filter = new FilterRegistrationBean<>((in, out, chain) -> {
                HttpServletRequest request = (HttpServletRequest) in;
                TENANT.set(request.getRequestURI().startsWith("/late/") ? null : tenantOf(request));
                try {
                    chain.doFilter(authenticated(request), out);
                } finally {
                    TENANT.remove();
                }
            });
            filter.setOrder(-200);
            return filter;
        }

        @Override
        public void addInterceptors(InterceptorRegistry registry) {
            registry.addInterceptor(new HandlerInterceptor() {
                @Override
                public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
                    TENANT.set(tenantOf(request));
                    return true;
                }
            });
        }

        private static String tenantOf(HttpServletRequest request) {
            String token = Objects.requireNonNullElse(request.getHeader("Authorization"), "");
            return token.contains("@") ? token.substring(token.indexOf('@') + 1) : request.getHeader("X-Tenant");
        }

        private static HttpServletRequest authenticated(HttpServletRequest request) {
            String token = request.getHeader("Authorization");
            if (token == null) {
                return request;
            }
            Map<String, Object> claims = token.startsWith("JWT ") ? Map.of("iss", tenantOf(request)) : Map.of();
            return new HttpServletRequestWrapper(request) {
                @Override
                public Principal getUserPrincipal() {
                    return new Token(token.replaceAll(".* |@.*", ""), claims);
                }
            };
        }
    }

    public static class WithContext {
        @Bean
        CallContext callContext() {
            return CallContext.ofTenant(TENANT::get, TENANT::set);
        }
    }

    public static class HibernateTenant implements CurrentTenantIdentifierResolver<String> {
        @Override
        public String resolveCurrentTenantIdentifier() {
            return Objects.requireNonNullElse(TENANT.get(), "fallback");
        }

        @Override
        public boolean validateExistingCurrentSessions() {
            return false;
        }
    }
}
