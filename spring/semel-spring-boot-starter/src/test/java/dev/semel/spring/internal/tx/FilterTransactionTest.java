package dev.semel.spring.internal.tx;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.spring.Contexts;
import dev.semel.spring.Idempotent;
import dev.semel.spring.Runs;
import dev.semel.spring.internal.tx.TransactionalRules.Rows;
import dev.semel.testing.Database;
import dev.semel.testing.Server;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.annotation.Configurations;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** The filter's transactional paths, on the databases whose stores take their transactions over from Spring. */
class FilterTransactionTest {
    private final HttpClient client = HttpClient.newHttpClient();
    private String base;
    private JdbcTemplate jdbc;

    static class Stock {
        @Autowired
        Rows rows;

        @Transactional
        @Idempotent(name = "reserve", key = "#key")
        public void reserve(String key) {
            rows.insert(key + " reserved", "tea");
        }

        @Transactional
        public void veto() {
            TransactionAspectSupport.currentTransactionStatus().setRollbackOnly();
        }
    }

    @RestController
    static class Orders {
        @Autowired
        Rows rows;

        @Autowired
        Stock stock;

        @Autowired
        JdbcTemplate jdbc;

        @PostMapping("/api/orders/{how}/{key}")
        ResponseEntity<String> place(@PathVariable String how, @PathVariable String key) {
            int run = Runs.count(key);
            rows.insert(key + " run " + run, "tea");
            switch (how) {
                case "waits" -> Runs.gate(key).join();
                case "nests", "fails" -> stock.reserve(key);
                case "vetoes" -> stock.veto();
                case "commits" -> jdbc.execute("COMMIT");
                default -> throw new IllegalArgumentException(how);
            }
            return ResponseEntity.status(how.equals("fails") || how.equals("commits") ? 500 : 201)
                    .body("run " + run);
        }
    }

    @ParameterizedTest(name = "{0}, JPA {1}")
    @CsvSource({"POSTGRESQL, false", "POSTGRESQL, true", "MYSQL, false", "MYSQL, true"})
    void aResponseCommitsWithItsWritesOrNotAtAll(Server server, boolean jpa) {
        try (Database database = server.freshDatabase();
                ConfigurableApplicationContext context = start(database, jpa)) {
            base = "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port");
            jdbc = context.getBean(JdbcTemplate.class);
            jdbc.execute("CREATE TABLE purchase (id varchar(80) PRIMARY KEY, item varchar(80))");

            check("nests", 201, "run 1", 2);
            check("fails", 500, "run 2", 0);
            check("commits", 409, "in-progress", jpa ? 0 : 1);
            check("vetoes", 502, "outcome-unknown", 0);

            String key = Runs.newKey();
            CompletableFuture<HttpResponse<String>> first = post("waits", key);
            Runs.awaitFirst(key);
            assertThat(post("waits", key).join().statusCode()).isEqualTo(409);
            Runs.gate(key).complete(null);
            assertThat(first.join().statusCode()).isEqualTo(201);
            assertThat(rows(key)).isOne();
        }
    }

    /** Sends a request twice, and checks the second answer and what is kept. */
    private void check(String how, int status, String body, int rows) {
        String key = Runs.newKey();
        post(how, key).join();
        HttpResponse<String> retry = post(how, key).join();

        assertThat(retry.statusCode()).as(how).isEqualTo(status);
        assertThat(retry.body()).as(how).contains(body);
        assertThat(rows(key)).as(how).isEqualTo(rows);
    }

    private CompletableFuture<HttpResponse<String>> post(String how, String key) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(base + "/api/orders/" + how + "/" + key))
                .header("Idempotency-Key", key)
                .header("Authorization", "Bearer ann")
                .POST(HttpRequest.BodyPublishers.noBody())
                .build();
        return client.sendAsync(request, HttpResponse.BodyHandlers.ofString());
    }

    private Integer rows(String key) {
        return jdbc.queryForObject("SELECT count(*) FROM purchase WHERE id LIKE ?", Integer.class, key + "%");
    }

    private static ConfigurableApplicationContext start(Database database, boolean jpa) {
        return new SpringApplicationBuilder(
                        Orders.class,
                        Stock.class,
                        jpa ? TransactionalTest.WithJpa.class : TransactionalTest.WithJdbc.class)
                .sources(Configurations.getClasses(Contexts.configurations(Contexts.withJdbc(
                        "TomcatServletWebServer|ServletWebServerFactory", "DispatcherServlet", "WebMvc", "Jackson"))))
                .web(WebApplicationType.SERVLET)
                .run(
                        "--server.address=127.0.0.1",
                        "--server.port=0",
                        "--spring.main.banner-mode=off",
                        "--spring.datasource.url=" + database.jdbcUrl(),
                        "--semel.http.paths[0].pattern=/api/orders/**",
                        "--semel.http.paths[0].guarantee=transactional");
    }
}
