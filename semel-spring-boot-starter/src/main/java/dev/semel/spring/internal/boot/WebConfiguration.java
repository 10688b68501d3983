package dev.semel.spring.internal.boot;

import dev.semel.servlet.IdempotencyFilter;
import dev.semel.spring.internal.web.FailedValidation;
import dev.semel.spring.internal.web.FormTokenDialect;
import dev.semel.spring.internal.web.ProblemAdvice;
import dev.semel.spring.internal.web.ProtectedRequestArgument;
import java.util.List;
import java.util.Objects;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.servlet.handler.MappedInterceptor;

/** The filter in a servlet application, and what Spring MVC and Thymeleaf add to it. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
final class WebConfiguration {

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnProperty(name = "semel.http.enabled", matchIfMissing = true)
    static final class Filtering {
        private static final int SECURITY_ORDER = -100;
        private static final int GAP_AFTER_SECURITY = 10;

        @Bean
        DeferredFilter semelFilter(SemelProperties properties, BeanFactory beans) {
            return new DeferredFilter(() -> new FilterSetup(properties, beans).build());
        }

        /** After Spring Security, so that the principal is known and a replay is authorized like any request. */
        @Bean
        FilterRegistrationBean<DeferredFilter> semelFilterRegistration(
                DeferredFilter filter, SemelProperties properties, Environment environment) {
            int security = environment.getProperty("spring.security.filter.order", int.class, SECURITY_ORDER);
            int order = Objects.requireNonNullElse(properties.http().filterOrder(), security + GAP_AFTER_SECURITY);
            if (order <= security) {
                throw new IllegalStateException("Semel's filter must come after Spring Security's, whose order is "
                        + security + ", or it would replay to anyone. Raise semel.http.filter-order");
            }
            FilterRegistrationBean<DeferredFilter> registration = new FilterRegistrationBean<>(filter);
            registration.setName("semel");
            registration.setOrder(order);
            registration.setDispatcherTypes(IdempotencyFilter.dispatcherTypes());
            return registration;
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.web.servlet.DispatcherServlet")
    static final class Mvc implements WebMvcConfigurer {
        @Override
        public void addArgumentResolvers(List<HandlerMethodArgumentResolver> resolvers) {
            resolvers.add(new ProtectedRequestArgument());
        }

        @Bean
        @ConditionalOnProperty(name = "semel.http.problem-responses", matchIfMissing = true)
        ProblemAdvice semelProblemAdvice() {
            return new ProblemAdvice();
        }

        @Bean
        FailedValidation semelFailedValidation() {
            return new FailedValidation();
        }

        @Bean
        MappedInterceptor semelFormInterceptor(FailedValidation failedValidation) {
            return new MappedInterceptor(null, failedValidation);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = {"org.thymeleaf.TemplateEngine", "org.springframework.web.util.HtmlUtils"})
    static final class Thymeleaf {
        @Bean
        FormTokenDialect semelFormTokenDialect() {
            return new FormTokenDialect();
        }
    }
}
