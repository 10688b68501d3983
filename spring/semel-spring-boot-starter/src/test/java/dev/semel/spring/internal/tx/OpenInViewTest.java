package dev.semel.spring.internal.tx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.spring.Contexts;
import dev.semel.spring.Idempotent;
import dev.semel.spring.Purchase;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** With Boot's defaults, a request that has read through JPA holds one of ten connections until it ends. */
class OpenInViewTest {

    @Test
    void requestsThatHoldEveryConnectionCanCallALeasedMethod() {
        try (ConfigurableApplicationContext context = SpringApplication.run(
                Application.class,
                "--spring.config.name=web",
                "--semel.http.paths[0].pattern=/elsewhere",
                "--spring.datasource.url=" + Contexts.newH2())) {
            String base =
                    "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port") + "/shop/pay/";
            HikariDataSource pool = context.getBean(HikariDataSource.class);
            HttpClient client = HttpClient.newHttpClient();

            List<CompletableFuture<HttpResponse<String>>> requests = IntStream.range(0, 30)
                    .mapToObj(i -> client.sendAsync(
                            HttpRequest.newBuilder(URI.create(base + i)).build(), HttpResponse.BodyHandlers.ofString()))
                    .toList();
            await().atMost(Duration.ofMinutes(1))
                    .during(Duration.ofMillis(600))
                    .until(() -> pool.getHikariPoolMXBean().getThreadsAwaitingConnection() >= 20);
            context.getBean(Checkout.class).drained.complete(null);

            assertThat(requests.stream().map(request -> request.join().statusCode()))
                    .containsOnly(200);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    @AutoConfigurationPackage(basePackageClasses = Purchase.class)
    @Import({Checkout.class, Till.class})
    static class Application {
        @Bean
        SecurityFilterChain security(HttpSecurity http) throws Exception {
            return http.build();
        }
    }

    @RestController
    static class Checkout {
        final CompletableFuture<Void> drained = new CompletableFuture<>();

        @PersistenceContext
        EntityManager entities;

        @Autowired
        Till till;

        @GetMapping("/pay/{key}")
        String pay(@PathVariable String key) {
            entities.find(Purchase.class, key);
            drained.join();
            return till.charge(key);
        }
    }

    static class Till {
        @Idempotent(name = "charge", key = "#key")
        String charge(String key) {
            return "charged " + key;
        }
    }
}
