package dev.semel.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.Semel;
import dev.semel.jdbc.JdbcStore;
import dev.semel.store.MemoryStore;
import dev.semel.store.Store;
import dev.semel.testing.Database;
import dev.semel.testing.http.Sender;
import jakarta.servlet.ServletContext;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import org.eclipse.jetty.ee11.servlet.ServletContextHandler;
import org.eclipse.jetty.server.LocalConnector;
import org.eclipse.jetty.server.Server;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The examples of {@code docs/servlet.md} and {@code docs/forms.md}. */
class ServletDocExamplesTest {
    private final Store store = MemoryStore.create();
    private final Semel semel = Semel.builder(store).build();

    private interface Bank {
        void charge(String key, long amount) throws IOException;
    }

    @AfterEach
    void close() {
        semel.close();
        store.close();
    }

    @Test
    void aRegisteredFilterAnswersTheStatusRoute() throws Exception {
        String answer = ask("GET /_semel/keys/k", servletContext -> {
            IdempotencyFilter.builder(semel).build().register(servletContext);
        });
        assertThat(answer).contains("key-not-found");
    }

    @Test
    void aRegisteredFormNeedsItsToken() throws Exception {
        String answer = ask("POST /checkout", servletContext -> {
            IdempotencyFilter.builder(semel).form("/checkout").build().register(servletContext);
        });
        assertThat(answer).contains("without its one-time token");
    }

    @Test
    void aHandlerSaysHowItsCallToTheBankEnded() {
        Queue<IOException> failures = new ArrayDeque<>(List.of(new ConnectException(), new SocketTimeoutException()));
        Bank bank = (key, amount) -> {
            throw failures.remove();
        };
        long amount = 100;
        URI url = Container.TOMCAT.deploy(IdempotencyFilter.builder(semel).build(), (request, response) -> {
            ProtectedRequest call = ProtectedRequest.of(request).orElseThrow();
            try {
                bank.charge(call.downstreamKey(), amount);
                response.setStatus(201);
            } catch (ConnectException neverSent) {
                call.nothingHappened();
                response.setStatus(502);
            } catch (SocketTimeoutException noAnswer) {
                call.markInDoubt("the bank did not answer");
                response.setStatus(202);
            }
        });
        Sender pay = Sender.of("POST", url).key("k");
        assertThat(InEachContainer.summaries(pay, pay, pay)).containsExactly("502", "202", "502 outcome-unknown");
    }

    @Test
    void anOrderIsPlacedOnceOnATransactionalPath() throws Exception {
        try (Database database = dev.semel.testing.Server.MYSQL.freshDatabase();
                HikariDataSource pool = new HikariDataSource();
                Connection direct = database.connect();
                Statement sql = direct.createStatement()) {
            sql.execute("CREATE TABLE orders (item TEXT)");
            pool.setJdbcUrl(database.jdbcUrl());
            try (Store sqlStore = JdbcStore.create(pool);
                    Semel sqlSemel = Semel.builder(sqlStore).build()) {
                URI url = Container.TOMCAT.deploy(byPath(sqlSemel), ServletDocExamplesTest::insertOrder);
                Sender order = Sender.of("POST", url.resolve("/orders?item=tea"));
                assertThat(InEachContainer.summaries(order, order.key("k"), order.key("k")))
                        .containsExactly("400 key-missing", "201", "201 replayed");
            }
            assertThat(sql.executeUpdate("DELETE FROM orders WHERE item = 'tea'"))
                    .isOne();
        }
    }

    @Test
    void aFormIsCorrectedAndSubmitted() {
        String newSecret = "n".repeat(32);
        String oldSecret = "o".repeat(32);
        FormSettings settings = FormSettings.defaults()
                .secrets(List.of(newSecret, oldSecret))
                .lifetime(Duration.ofHours(2))
                .ignoredFields(Set.of("csrf_token"));
        IdempotencyFilter filter = IdempotencyFilter.builder(semel)
                .forms(settings)
                .form("/checkout")
                .build();
        URI url = Container.TOMCAT.deploy(filter, (request, response) -> {
            if (request.getMethod().equals("GET")) {
                showForm(request, response, "");
                return;
            }
            if (request.getParameter("item") == null) {
                ProtectedRequest.of(request).orElseThrow().nothingHappened();
                showForm(request, response, "Choose an item.");
            } else {
                response.sendRedirect("/orders/" + placeOrder(request));
            }
        });
        String token = Sender.of("GET", url).with("X-User", "ann").send().text().replaceAll(".*value=\"|\">", "");
        Sender form = Sender.of("POST", url.resolve("/checkout?_semel=" + token))
                .with("X-User", "ann")
                .with("Content-Type", InEachContainer.FORM);
        assertThat(InEachContainer.summaries(
                        form, form.body("item=tea&csrf_token=1"), form.body("item=tea&csrf_token=2")))
                .containsExactly("200", "303", "303 replayed");
    }

    private static IdempotencyFilter byPath(Semel semel) {
        IdempotencyFilter filter = IdempotencyFilter.builder(semel)
                .exclude("/webhooks/**")
                .path("/orders/*/refund", Protection.leased().waitFor(Duration.ofSeconds(5)))
                .path("/orders/**", Protection.transactional().requireKey(true))
                .build();
        return filter;
    }

    private static void insertOrder(HttpServletRequest request, HttpServletResponse response) throws SQLException {
        Connection connection = ProtectedRequest.of(request).orElseThrow().connection();
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO orders (item) VALUES (?)")) {
            insert.setString(1, request.getParameter("item"));
            insert.executeUpdate();
        }
        response.setStatus(201);
    }

    private static void showForm(HttpServletRequest request, HttpServletResponse response, String message)
            throws IOException {
        String hiddenField = FormToken.field(request, "/checkout");
        response.getWriter().print(message + hiddenField);
    }

    private static String placeOrder(HttpServletRequest request) {
        return request.getParameter("item");
    }

    private static String ask(String request, Consumer<ServletContext> startUp) throws Exception {
        Server jetty = new Server();
        LocalConnector connector = new LocalConnector(jetty);
        ServletContextHandler application = new ServletContextHandler();
        application.addServletContainerInitializer((classes, context) -> startUp.accept(context));
        jetty.addConnector(connector);
        jetty.setHandler(application);
        jetty.start();
        try {
            return connector.getResponse(request + " HTTP/1.0\r\n\r\n");
        } finally {
            jetty.stop();
        }
    }
}
