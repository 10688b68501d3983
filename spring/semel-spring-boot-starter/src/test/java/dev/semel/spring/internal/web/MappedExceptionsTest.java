package dev.semel.spring.internal.web;

import static dev.semel.spring.Browser.summary;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.servlet.ProtectedRequest;
import dev.semel.spring.Browser;
import dev.semel.spring.Idempotent;
import dev.semel.spring.Runs;
import dev.semel.spring.WebShop;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.Advisor;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.annotation.AnnotationMatchingPointcut;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Role;
import org.springframework.core.MethodParameter;
import org.springframework.http.ResponseEntity;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.support.WebDataBinderFactory;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.method.support.ModelAndViewContainer;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** What the filter makes of an exception that the application turns into a response. */
public class MappedExceptionsTest {
    private final Browser ann = new Browser("ann");
    private final String key = Runs.newKey();

    static final class Mapped extends RuntimeException {
        final int status;

        Mapped(int status) {
            this.status = status;
        }
    }

    @Retention(RetentionPolicy.RUNTIME)
    @interface Limited {}

    record Quota() {}

    /** Turns a request away until a run has been counted under "may" and its key. */
    private static void limit(String key) {
        if (Runs.of("may " + key) == 0) {
            throw new Mapped(429);
        }
    }

    @Import({Charges.class, Slow.class})
    public static class Setup implements WebMvcConfigurer {
        @Bean
        @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
        static Advisor limiter() {
            return new DefaultPointcutAdvisor(
                    AnnotationMatchingPointcut.forMethodAnnotation(Limited.class), (MethodInterceptor) call -> {
                        limit((String) call.getArguments()[0]);
                        return call.proceed();
                    });
        }

        @Override
        public void addInterceptors(InterceptorRegistry registry) {
            registry.addInterceptor(new HandlerInterceptor() {
                        @Override
                        public boolean preHandle(HttpServletRequest request, HttpServletResponse out, Object handler) {
                            limit(request.getHeader("Idempotency-Key"));
                            return true;
                        }
                    })
                    .addPathPatterns("/api/mapped/interceptor/**");
        }

        @Override
        public void addArgumentResolvers(List<HandlerMethodArgumentResolver> resolvers) {
            resolvers.add(new HandlerMethodArgumentResolver() {
                @Override
                public boolean supportsParameter(MethodParameter parameter) {
                    return parameter.getParameterType() == Quota.class;
                }

                @Override
                public Object resolveArgument(
                        MethodParameter parameter,
                        ModelAndViewContainer page,
                        NativeWebRequest request,
                        WebDataBinderFactory binders) {
                    limit(request.getHeader("Idempotency-Key"));
                    return new Quota();
                }
            });
        }
    }

    static class Slow {
        @Idempotent(name = "slow", key = "#key")
        public void book(String key, int amount) {
            Runs.count("booking " + key);
            Runs.gate(key).join();
        }
    }

    @RestController
    @RequestMapping("/api/mapped")
    static class Charges {
        @Autowired
        WebShop.Inner inner;

        @Autowired
        Slow slow;

        @ExceptionHandler
        ResponseEntity<String> mapped(Mapped thrown) {
            return ResponseEntity.status(thrown.status).body("mapped");
        }

        @ExceptionHandler
        ResponseEntity<String> denied(AccessDeniedException thrown) {
            return ResponseEntity.status(403).body("mapped");
        }

        @PostMapping("/denied/{name}")
        public void denied(@PathVariable String name) {
            Runs.count(name);
            inner.forbidden();
        }

        @PostMapping("/crash/{name}")
        public void crash(@PathVariable String name) {
            Runs.count(name);
            throw new IllegalStateException("debited, but not booked");
        }

        @PostMapping("/later/{name}")
        public Callable<String> later(@PathVariable String name) {
            return () -> {
                Runs.count(name);
                throw new Mapped(403);
            };
        }

        @PostMapping("/status/{status}/{name}")
        public void status(@PathVariable int status, @PathVariable String name) {
            Runs.count(name);
            throw new Mapped(status);
        }

        @PostMapping("/harmless/{name}")
        public void harmless(@PathVariable String name, ProtectedRequest request) {
            Runs.count(name);
            request.nothingHappened();
            throw new Mapped(500);
        }

        @PostMapping("/security/{name}")
        @PreAuthorize("@guarded.may(#name)")
        public void security(@PathVariable String name) {
            Runs.count(name);
        }

        @PostMapping("/aspect/{name}")
        @Limited
        public void aspect(@PathVariable String name) {
            Runs.count(name);
        }

        @PostMapping("/interceptor/{name}")
        public void interceptor(@PathVariable String name) {
            Runs.count(name);
        }

        @PostMapping("/argument/{name}")
        public void argument(@PathVariable String name, Quota quota) {
            Runs.count(name);
        }

        @PostMapping("/booking/{name}")
        public void booking(@PathVariable String name) {
            Runs.count(name);
            slow.book(name, 1);
        }

        @PostMapping("/reusing/{name}")
        public void reusing(@PathVariable String name) {
            Runs.count(name);
            inner.call(name, 1);
            inner.call(name, 2);
        }

        @PostMapping("/own/{name}")
        @Idempotent(name = "own", key = "#name")
        public void own(@PathVariable String name) {
            Runs.count(name);
            Runs.gate(name).join();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"denied", "crash", "later", "status/401", "status/429", "status/501"})
    void leavesAMappedExceptionThatMayFollowAnEffectInDoubt(String kind) {
        assertThat(post(kind)).doesNotContain("outcome-unknown");

        assertThat(post(kind)).isEqualTo("502 outcome-unknown");
        assertThat(Runs.of(key)).isOne();
    }

    @Test
    void storesAnExceptionThatIsMappedToAClientError() {
        assertThat(List.of(post("status/402"), post("status/402"))).containsExactly("402", "402 replayed");
    }

    @Test
    void freesTheKeyOfAHandlerThatSaysThatNothingHappened() {
        assertThat(List.of(post("harmless"), post("harmless"))).containsExactly("500", "500");
        assertThat(Runs.of(key)).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"security", "aspect", "interceptor", "argument"})
    void freesTheKeyAfterAMappedDenialBeforeTheControllerRan(String kind) {
        assertThat(post(kind)).isEqualTo(kind.equals("security") ? "403" : "429");

        Runs.count("may " + key);

        assertThat(post(kind)).isEqualTo("200");
        assertThat(Runs.of(key)).isOne();
    }

    @Test
    void doesNotRunAControllerAgainAfterAnInnerCallWasInProgress() {
        CompletableFuture<?> other = ann.startPost("/api/mapped/booking/" + key, "", "{}");
        Runs.awaitFirst("booking " + key);
        String first = post("booking");
        Runs.gate(key).complete(null);
        other.join();

        assertThat(List.of(first, post("booking"))).containsOnly("502 outcome-unknown");
        assertThat(Runs.of(key)).isEqualTo(2);
    }

    @Test
    void storesAnInnerCallsFinalRefusal() {
        assertThat(List.of(post("reusing"), post("reusing")))
                .containsExactly("422 key-reused", "422 replayed key-reused");
        assertThat(Runs.of(key)).isOne();
    }

    @Test
    void freesTheKeyWhenTheControllersOwnAnnotationRefuses() {
        CompletableFuture<?> other = ann.startPost("/api/mapped/own/" + key, "", "{}");
        Runs.awaitFirst(key);
        assertThat(post("own")).isEqualTo("409 in-progress");
        Runs.gate(key).complete(null);
        other.join();

        assertThat(post("own")).isEqualTo("200");
        assertThat(Runs.of(key)).isOne();
    }

    private String post(String kind) {
        return summary(ann.post("/api/mapped/" + kind + "/" + key, key, "{}"));
    }
}
