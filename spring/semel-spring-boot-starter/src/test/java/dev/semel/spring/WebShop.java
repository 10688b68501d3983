package dev.semel.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.KeyReusedException;
import dev.semel.Resolution;
import dev.semel.Resolver;
import dev.semel.http.StoredResponse;
import dev.semel.servlet.ProtectedRequest;
import dev.semel.spring.internal.fingerprint.UploadsTest;
import dev.semel.spring.internal.tx.TransactionalRules;
import dev.semel.spring.internal.web.MappedExceptionsTest;
import dev.semel.spring.internal.web.ReplayAuthorizationTest;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.validation.Valid;
import jakarta.validation.constraints.Min;
import java.io.IOException;
import java.net.URI;
import java.security.Principal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.security.access.prepost.PostAuthorize;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.security.crypto.password.PasswordEncoder;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.stereotype.Controller;
import org.springframework.validation.BindingResult;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

/** A whole Boot application on Tomcat, with security, JPA, Thymeleaf and Actuator. The web tests share one. */
@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration
@EnableMethodSecurity(securedEnabled = true, jsr250Enabled = true)
@Import({
    WebShop.Api.class,
    WebShop.Guarded.class,
    WebShop.Inner.class,
    WebShop.Checkout.class,
    WebShop.CatchAll.class,
    UploadsTest.Uploads.class,
    MappedExceptionsTest.Setup.class,
    ReplayAuthorizationTest.Setup.class
})
public class WebShop {
    /** Started on first use, and stopped by Boot's shutdown hook. */
    private static final class Running {
        static final ConfigurableApplicationContext CONTEXT =
                SpringApplication.run(WebShop.class, "--spring.config.name=web");
    }

    public static <T> T bean(Class<T> type) {
        return Running.CONTEXT.getBean(type);
    }

    public static URI uri(String path) {
        return URI.create("http://127.0.0.1:" + Running.CONTEXT.getEnvironment().getProperty("local.server.port")
                + "/shop" + path);
    }

    @Bean
    SecurityFilterChain security(HttpSecurity http) throws Exception {
        return http.authorizeHttpRequests(requests -> requests.requestMatchers("/api/**")
                        .hasRole("BUYER")
                        .anyRequest()
                        .permitAll())
                .csrf(csrf -> csrf.ignoringRequestMatchers("/api/**", "/_semel/**"))
                .httpBasic(Customizer.withDefaults())
                .build();
    }

    @Bean
    InMemoryUserDetailsManager users() {
        return new InMemoryUserDetailsManager(buyer("ann"), buyer("bob"));
    }

    /** Hashing would take most of these tests' time. */
    @Bean
    PasswordEncoder passwords() {
        return new PasswordEncoder() {
            @Override
            public String encode(CharSequence password) {
                return password.toString();
            }

            @Override
            public boolean matches(CharSequence password, String encoded) {
                return encoded.contentEquals(password);
            }
        };
    }

    public static UserDetails buyer(String name) {
        return User.withUsername(name).password("secret").roles("BUYER").build();
    }

    @Bean
    Resolver<StoredResponse> askedResolver() {
        return inquiry -> Resolution.happened(StoredResponse.of(201, List.of(), "found".getBytes(UTF_8)));
    }

    @Bean
    FilterCustomizer exclusion() {
        return filter -> filter.exclude("/api/excluded");
    }

    @ControllerAdvice
    static class CatchAll {
        @ExceptionHandler
        ResponseEntity<String> any(RuntimeException thrown) {
            if (thrown instanceof org.springframework.security.access.AccessDeniedException) {
                throw thrown;
            }
            return ResponseEntity.status(thrown instanceof TransactionalRules.OutOfStock ? 409 : 500)
                    .body("caught " + thrown.getClass().getSimpleName());
        }
    }

    record Receipt(@StringId long id, @StringId List<Long> parts, String buyer, int run) {}

    @RestController
    @RequestMapping("/api")
    static class Api {
        @PersistenceContext
        EntityManager entities;

        @PostMapping({"/pay/{name}", "/excluded"})
        ResponseEntity<Receipt> pay(@PathVariable Optional<String> name, Principal buyer) {
            int run = Runs.count(name.orElse("excluded"));
            return ResponseEntity.created(URI.create("/receipts/" + run))
                    .body(new Receipt(9007199254740993L, List.of(1L), buyer.getName(), run));
        }

        @PostMapping("/deferred/{name}")
        DeferredResult<String> deferred(@PathVariable String name) {
            DeferredResult<String> result = new DeferredResult<>();
            Runs.gate(name).thenRunAsync(() -> result.setResult("first second"));
            Runs.count(name);
            return result;
        }

        @PostMapping("/callable/{name}")
        Callable<String> callable(@PathVariable String name) {
            return () -> {
                Runs.count(name);
                Runs.gate(name).join();
                return "first second";
            };
        }

        @PostMapping("/streaming/{name}")
        StreamingResponseBody streaming(@PathVariable String name) {
            return out -> {
                out.write("first".getBytes(UTF_8));
                out.flush();
                Runs.count(name);
                Runs.gate(name).join();
                out.write(" second".getBytes(UTF_8));
            };
        }

        @PostMapping("/late/{name}")
        DeferredResult<String> late(@PathVariable String name) {
            Runs.count(name);
            return new DeferredResult<>(1L);
        }

        @PostMapping("/error/{name}")
        void error(@PathVariable String name, HttpServletResponse response) throws IOException {
            Runs.count(name);
            response.sendError(402);
        }

        @PostMapping("/asked")
        String asked(ProtectedRequest request) {
            request.markInDoubt("the bank went silent");
            return "unsure";
        }

        @PostMapping({"/relay", "/orders/relay/out"})
        String relay(@RequestParam URI to, Optional<ProtectedRequest> request) {
            RestClient.builder()
                    .requestInterceptor(new DownstreamKeyInterceptor())
                    .build()
                    .post()
                    .uri(to)
                    .retrieve()
                    .toBodilessEntity();
            return request.map(ProtectedRequest::downstreamKey).orElse("no key");
        }

        @PostMapping("/orders/{id}")
        ResponseEntity<String> order(@PathVariable String id, @RequestParam int status, @RequestParam String item) {
            entities.persist(new Purchase(id, item));
            return ResponseEntity.status(status).body("run " + Runs.count(id));
        }

        @PostMapping("/annotated/{name}")
        @Idempotent(name = "annotated", key = "#key")
        ResponseEntity<Receipt> annotated(
                @RequestHeader(name = "Idempotency-Key", required = false) String key,
                @PathVariable String name,
                @RequestBody Map<String, Object> order,
                Principal buyer,
                HttpServletRequest request) {
            int run = Runs.count(name);
            if (order.containsKey("wait")) {
                Runs.gate(name).join();
            }
            if (order.containsKey("fail")) {
                throw new IllegalStateException("the bank went silent");
            }
            return ResponseEntity.created(URI.create("/receipts/" + run))
                    .body(new Receipt(1, List.of(), buyer.getName(), run));
        }
    }

    public static class Inner {
        @Idempotent(name = "inner", key = "#key")
        public void call(String key, int amount) {}

        @PreAuthorize("denyAll()")
        public void forbidden() {}
    }

    /** A right is granted by counting a run under "may" and the name. */
    @RestController("guarded")
    @RequestMapping("/api")
    static class Guarded {
        @Autowired
        Inner inner;

        @Autowired
        JdbcTemplate jdbc;

        @PersistenceContext
        EntityManager entities;

        public boolean may(String name) {
            return Runs.of("may " + name) > 0;
        }

        @PostMapping("/before/{name}")
        @PreAuthorize("@guarded.may(#name)")
        public int before(@PathVariable String name) {
            return Runs.count(name);
        }

        @PostMapping("/after/{name}")
        @PreAuthorize("permitAll()")
        @PostAuthorize("denyAll()")
        public int after(@PathVariable String name) {
            return Runs.count(name);
        }

        @PostMapping("/within/{name}")
        public void within(@PathVariable String name) {
            Runs.count(name);
            inner.forbidden();
        }

        @PostMapping("/wrapping/{name}")
        public void wrapping(@PathVariable String name) {
            Runs.count(name);
            try {
                reuse(name);
            } catch (KeyReusedException e) {
                throw new IllegalStateException("charged, but not booked", e);
            }
        }

        @PostMapping("/annotated/escaping/{name}")
        @Idempotent(name = "escaping", key = "#name")
        public void escaping(@PathVariable String name) {
            reuse(name);
        }

        @PostMapping("/orders/throwing/{id}")
        public void throwing(@PathVariable String id) {
            jdbc.update("INSERT INTO purchase (id, item) VALUES (?, 'debit')", id);
            entities.persist(new Purchase(id + " entity", "tea"));
            throw new TransactionalRules.OutOfStock("no tea");
        }

        private void reuse(String key) {
            inner.call(key, 1);
            inner.call(key, 2);
        }
    }

    record Cart(String name, @Min(1) int quantity) {}

    @Controller
    static class Checkout {
        @GetMapping("/checkout")
        String show() {
            return "checkout";
        }

        @PostMapping("/checkout")
        String submit(@Valid Cart cart, BindingResult errors) {
            if (errors.hasErrors()) {
                return "checkout";
            }
            int run = Runs.count(cart.name());
            if (cart.quantity() == 13) {
                errors.reject("bank", "The bank did not answer");
                return "checkout";
            }
            return "redirect:/orders/" + run;
        }

        @PostMapping("/checkout/tolerant")
        String tolerant(@Valid Cart cart, BindingResult errors, HttpServletRequest request) {
            Runs.count(request.getParameter("name"));
            return "thanks";
        }

        @PostMapping("/checkout/forwarding")
        String forwarding(@RequestParam String name) {
            Runs.count(name);
            return "forward:/checkout/strict";
        }

        @PostMapping("/checkout/strict")
        String strict(@Valid Cart cart) {
            return "redirect:/orders/" + Runs.count(cart.name());
        }
    }
}
