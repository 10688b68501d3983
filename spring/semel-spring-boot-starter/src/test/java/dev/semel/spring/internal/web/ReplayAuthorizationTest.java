package dev.semel.spring.internal.web;

import static dev.semel.spring.Browser.summary;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.servlet.ProtectedRequest;
import dev.semel.spring.Browser;
import dev.semel.spring.Runs;
import dev.semel.spring.WebShop;
import jakarta.annotation.security.RolesAllowed;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.validation.Valid;
import jakarta.validation.constraints.AssertTrue;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.security.access.annotation.Secured;
import org.springframework.security.access.prepost.PostAuthorize;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

/** A replay through the filter goes only to someone who could still make the request. */
public class ReplayAuthorizationTest {
    private final String key = Runs.newKey();
    private final Browser user = new Browser(key);

    /** A right is taken away by counting a run under "revoked" and the name, and given back by counting another. */
    private static boolean isRevoked(String name) {
        return Runs.of("revoked " + name) % 2 == 1;
    }

    @Import({Refunds.class, Vault.class})
    public static class Setup implements WebMvcConfigurer {
        @Override
        public void addInterceptors(InterceptorRegistry registry) {
            registry.addInterceptor(new HandlerInterceptor() {
                        @Override
                        public boolean preHandle(HttpServletRequest request, HttpServletResponse out, Object handler)
                                throws IOException {
                            String name = request.getHeader("Idempotency-Key");
                            Runs.count((ProtectedRequest.isReplay(request) ? "replays " : "firsts ") + name);
                            if (isRevoked(name)) {
                                out.sendError(403);
                            }
                            return !isRevoked(name);
                        }

                        @Override
                        public void postHandle(
                                HttpServletRequest request,
                                HttpServletResponse out,
                                Object handler,
                                ModelAndView page) {
                            Runs.count("billed " + request.getHeader("Idempotency-Key"));
                        }
                    })
                    .addPathPatterns("/api/rights/intercepted/**", "/api/rights/function/**", "/api/asked/guarded/**");
        }

        @Bean
        Filter rightsFilter() {
            return (in, out, chain) -> {
                HttpServletRequest request = (HttpServletRequest) in;
                String name = request.getHeader("Idempotency-Key");
                if (request.getRequestURI().contains("/rights/filtered/") && isRevoked(name)) {
                    ((HttpServletResponse) out).setStatus(403);
                } else if (request.getRequestURI().contains("/rights/shadowed/")) {
                    out.getWriter().print(Runs.count(name));
                } else {
                    chain.doFilter(in, out);
                }
            };
        }

        @Bean
        RouterFunction<ServerResponse> rightsFunction() {
            return RouterFunctions.route()
                    .POST(
                            "/api/rights/function/{name}",
                            request -> ServerResponse.ok().body(Runs.count(request.pathVariable("name"))))
                    .build();
        }
    }

    static class Vault {
        @PreAuthorize("hasRole('CLERK')")
        public int open(String name) {
            return Runs.count(name);
        }
    }

    /** Valid only until it has been carried out, as under a constraint that an address is unused. */
    public record Refund(String name) {
        @AssertTrue
        public boolean isNew() {
            return Runs.of(name) == 0;
        }
    }

    @RestController("refunds")
    @RequestMapping("/api")
    static class Refunds {
        @Autowired
        Vault vault;

        public boolean may(String name) {
            return !isRevoked(name);
        }

        @PostMapping("/rights/pre/{name}")
        @PreAuthorize("hasRole('CLERK')")
        @PostAuthorize("returnObject == 1")
        public int pre(@PathVariable String name) {
            return Runs.count(name);
        }

        @PostMapping("/rights/secured/{name}")
        @Secured("ROLE_CLERK")
        public int secured(@PathVariable String name) {
            return Runs.count(name);
        }

        @PostMapping("/rights/allowed/{name}")
        @RolesAllowed("CLERK")
        public int allowed(@PathVariable String name) {
            return Runs.count(name);
        }

        @PostMapping("/rights/service/{name}")
        public int service(@PathVariable String name) {
            return vault.open(name);
        }

        @PostMapping("/rights/expression/{name}")
        @PreAuthorize("@refunds.may(#refund.name)")
        public int expression(@Valid @RequestBody Refund refund) {
            return Runs.count(refund.name());
        }

        @PostMapping({"/rights/intercepted/{name}", "/rights/filtered/{name}", "/rights/shadowed/{name}"})
        public int plain(@PathVariable String name) {
            return Runs.count(name);
        }

        @PostMapping("/asked/guarded/{name}")
        public void asked(@PathVariable String name) {
            Runs.count(name);
            throw new IllegalStateException("the bank went silent");
        }
    }

    @BeforeEach
    void hire() {
        WebShop.bean(InMemoryUserDetailsManager.class).createUser(WebShop.buyer(key));
        grant(Stream.of("CLERK"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"pre", "secured", "allowed", "service"})
    void refusesAUserWhoHasLostTheRoleUntilItIsBack(String kind) {
        assertThat(summary(post(kind))).isEqualTo("200");

        grant(Stream.empty());
        assertThat(summary(post(kind))).isEqualTo("403");

        grant(Stream.of("CLERK", "MANAGER"));
        assertThat(summary(post(kind))).isEqualTo("200 replayed");
        assertThat(Runs.of(key)).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"expression", "intercepted", "filtered", "function"})
    void asksWhateverGuardsTheHandlerAgain(String kind) {
        HttpResponse<String> first = post(kind);
        assertThat(summary(first)).isEqualTo("200");

        Runs.count("revoked " + key);
        assertThat(summary(post(kind))).isEqualTo("403");

        Runs.count("revoked " + key);
        HttpResponse<String> retry = post(kind);
        assertThat(summary(retry) + " " + retry.body()).isEqualTo("200 replayed 1");
        assertThat(Runs.of(key)).isOne();
        assertThat(List.of(first, retry))
                .flatMap(response -> response.headers().map().keySet())
                .noneMatch(name -> name.toString().regionMatches(true, 0, "Semel-", 0, 6));
    }

    @Test
    void guardsAResolversAnswerToo() {
        String path = "/api/asked/guarded/" + key;
        user.post(path, key, "{}");
        assertThat(user.post(path, key, "{}").body()).isEqualTo("found");

        Runs.count("revoked " + key);

        assertThat(summary(user.post(path, key, "{}"))).isEqualTo("403");
        assertThat(Runs.of(key)).isOne();
    }

    @Test
    void showsAnInterceptorAReplayAndDoesNotTellItThatTheHandlerRan() {
        post("intercepted");
        post("intercepted");

        assertThat(Stream.of("firsts ", "replays ", "billed ").map(what -> Runs.of(what + key)))
                .containsExactly(1, 1, 1);
    }

    @Test
    void doesNotRunAFilterAgainThatDidTheWorkItself() {
        post("shadowed");

        assertThat(summary(post("shadowed"))).isEqualTo("200 replayed");
        assertThat(Runs.of(key)).isOne();
    }

    @Test
    void copesWithAUserWhoHasVeryManyRoles() {
        List<String> many = IntStream.range(0, 20_000).mapToObj(n -> "R" + n).toList();
        grant(Stream.concat(many.stream(), Stream.of("CLERK")));
        post("service");
        assertThat(summary(post("service"))).isEqualTo("200 replayed");

        grant(many.stream());

        assertThat(summary(post("service"))).isEqualTo("403");
    }

    private HttpResponse<String> post(String kind) {
        return user.post("/api/rights/" + kind + "/" + key, key, "{\"name\":\"" + key + "\"}");
    }

    private void grant(Stream<String> roles) {
        WebShop.bean(InMemoryUserDetailsManager.class)
                .updateUser(User.withUserDetails(WebShop.buyer(key))
                        .roles(Stream.concat(Stream.of("BUYER"), roles).toArray(String[]::new))
                        .build());
    }
}
