package dev.semel.spring.internal.boot;

import dev.semel.servlet.IdempotencyFilter;
import dev.semel.spring.FilterCustomizer;
import dev.semel.spring.internal.method.SemelBeans;
import dev.semel.spring.internal.tenant.TenantSource;
import dev.semel.spring.internal.web.ControllerProxies;
import dev.semel.spring.internal.web.ExceptionReporter;
import dev.semel.spring.internal.web.FormTokenDialect;
import dev.semel.spring.internal.web.FormValidationInterceptor;
import dev.semel.spring.internal.web.LateTenantCheck;
import dev.semel.spring.internal.web.ProblemResponses;
import dev.semel.spring.internal.web.ProtectedRequestArgument;
import dev.semel.spring.internal.web.ReplayAuthorization;
import dev.semel.spring.internal.web.ReplayHandlerAdapter;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.servlet.handler.MappedInterceptor;

/** The filter in a servlet application, and what Spring MVC and Thymeleaf add to it. */
@Configuration(proxyBeanMethods = false)
@Lazy(false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
final class WebConfiguration {

    WebConfiguration(SemelProperties properties) {
        if (!properties.http().enabled() && properties.http().hasForms()) {
            throw new IllegalStateException("semel.http.paths has forms, which the filter serves, but"
                    + " semel.http.enabled is false. Enable it, or take the forms out");
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnProperty(name = "semel.http.enabled", matchIfMissing = true)
    static final class Filtering {
        private static final int SECURITY_ORDER = -100;
        private static final int GAP_AFTER_SECURITY = 10;

        @Bean
        DeferredFilter semelFilter(SemelProperties properties, BeanFactory beans) {
            return new DeferredFilter(
                    () -> new FilterFactory(properties, beans.getBean(SemelBeans.class), beans).build());
        }

        /**
         * Puts the filter after Spring Security, so that the principal is known and URL rules also apply to a replay.
         */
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
        ProblemResponses semelProblemResponses() {
            return new ProblemResponses();
        }

        @Bean
        ExceptionReporter semelExceptionReporter() {
            return new ExceptionReporter();
        }

        @Bean
        MappedInterceptor semelFormValidationInterceptor() {
            return new MappedInterceptor(null, new FormValidationInterceptor());
        }
    }

    /** The beans that track a request from the filter to its handler. */
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.web.servlet.DispatcherServlet")
    @ConditionalOnProperty(name = "semel.http.enabled", matchIfMissing = true)
    static final class FilteredMvc {
        @Bean
        ReplayAuthorization semelReplayAuthorization(ListableBeanFactory beans, TenantSource tenants) {
            return new ReplayAuthorization(beans, tenants);
        }

        @Bean
        ReplayHandlerAdapter semelReplayHandlerAdapter(
                ApplicationContext context, ReplayAuthorization replays, TenantSource tenants) {
            return new ReplayHandlerAdapter(context, replays, new LateTenantCheck(tenants));
        }

        @Bean
        @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
        static ControllerProxies semelControllerProxies() {
            return new ControllerProxies();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = {"org.thymeleaf.TemplateEngine", "org.springframework.web.util.HtmlUtils"})
    static final class Thymeleaf {
        @Bean
        FormTokenDialect semelFormTokenDialect() {
            return new FormTokenDialect();
        }

        /**
         * Turns off Thymeleaf's partial output if there may be forms. A page with a token needs its own cache header,
         * or the Back button fetches a new form. With partial output, a long page has sent its headers before its form
         * is rendered.
         */
        @Bean
        static BeanFactoryPostProcessor semelNoPartialOutput(ConfigurableEnvironment environment) {
            return beans -> {
                if (Binder.get(environment)
                                .bindOrCreate("semel.http", SemelProperties.Http.class)
                                .hasForms()
                        || beans.getBeanNamesForType(FilterCustomizer.class, true, false).length > 0) {
                    environment
                            .getPropertySources()
                            .addLast(new MapPropertySource(
                                    "semelDefaults",
                                    Map.of("spring.thymeleaf.servlet.produce-partial-output-while-processing", false)));
                }
            };
        }
    }
}
