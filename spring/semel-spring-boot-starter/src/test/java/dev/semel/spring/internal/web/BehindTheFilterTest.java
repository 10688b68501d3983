package dev.semel.spring.internal.web;

import static dev.semel.spring.Browser.summary;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.spring.Runs;
import dev.semel.spring.WebApp;
import jakarta.servlet.Filter;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.util.ContentCachingResponseWrapper;

/** What a replay's authorization does to the filters, interceptors and servlets of an application with no settings. */
class BehindTheFilterTest {
    @AutoClose
    private static final WebApp APP = WebApp.start(List.of(), Shop.class);

    private final String key = Runs.newKey();

    @RestController
    static class Shop implements WebMvcConfigurer {
        @PostMapping({"/metered", "/intercepted", "/wrapped", "/thanks"})
        String answer() {
            return "1";
        }

        @Bean
        Filter meter() {
            return (in, out, chain) -> {
                chain.doFilter(in, out);
                if (((HttpServletRequest) in).getRequestURI().equals("/metered")) {
                    billIfSuccessful((HttpServletRequest) in, (HttpServletResponse) out);
                }
            };
        }

        @Override
        public void addInterceptors(InterceptorRegistry registry) {
            registry.addInterceptor(new HandlerInterceptor() {
                        @Override
                        public void afterCompletion(
                                HttpServletRequest in, HttpServletResponse out, Object handler, Exception thrown) {
                            billIfSuccessful(in, out);
                        }
                    })
                    .addPathPatterns("/intercepted");
        }

        @Bean
        Filter envelope() {
            return (in, out, chain) -> {
                if (((HttpServletRequest) in).getRequestURI().equals("/wrapped")) {
                    ContentCachingResponseWrapper held = new ContentCachingResponseWrapper((HttpServletResponse) out);
                    chain.doFilter(in, held);
                    out.getOutputStream().print("[" + (char) held.getContentAsByteArray()[0] + "]");
                } else {
                    chain.doFilter(in, out);
                }
            };
        }

        @Bean
        ServletRegistrationBean<HttpServlet> till() {
            return new ServletRegistrationBean<>(
                    new HttpServlet() {
                        @Override
                        protected void doPost(HttpServletRequest in, HttpServletResponse out)
                                throws IOException, ServletException {
                            billIfSuccessful(in, out);
                            in.getRequestDispatcher("/thanks").forward(in, out);
                        }
                    },
                    "/till");
        }

        private static void billIfSuccessful(HttpServletRequest request, HttpServletResponse response) {
            if (response.getStatus() < 400) {
                Runs.count(request.getHeader("Idempotency-Key"));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/metered", "/intercepted"})
    void doesNotShowASecondSuccessToWhatBillsForOne(String path) {
        assertThat(twice(path)).containsExactly("200 1", "200 replayed 1");
        assertThat(Runs.of(key)).isOne();
    }

    @Test
    void doesNotRunAServletAgainThatForwardsToAController() {
        assertThat(twice("/till")).containsExactly("200 1", "200 replayed 1");
        assertThat(Runs.of(key)).isOne();
    }

    @Test
    void replaysThoughAFilterFailsForWantOfABody() {
        assertThat(twice("/wrapped")).containsExactly("200 [1]", "200 replayed [1]");
    }

    private List<String> twice(String path) {
        return Stream.generate(() -> APP.client(Map.of()).post(path, key, "{}"))
                .limit(2)
                .map(response -> summary(response) + " " + response.body())
                .toList();
    }
}
