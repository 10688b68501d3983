package dev.semel.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.Semel;
import dev.semel.TransactionBoundary;
import dev.semel.WorkContinuesException;
import dev.semel.http.HttpRules;
import dev.semel.jdbc.JdbcStore;
import dev.semel.testing.Database;
import dev.semel.testing.Server;
import dev.semel.testing.http.Reply;
import dev.semel.testing.http.Sender;
import dev.semel.testkit.Relay;
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletRequest;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On PostgreSQL, with Semel's own transactions and with an application's. */
class TransactionalPathTest extends InEachContainer {
    private static Database database;
    private static HikariDataSource pool;
    private static JdbcStore sqlStore;

    private Semel sqlSemel;

    @BeforeAll
    static void createDatabase() throws SQLException {
        database = Server.POSTGRESQL.freshDatabase();
        pool = new HikariDataSource();
        pool.setJdbcUrl(database.jdbcUrl());
        pool.setMaximumPoolSize(4);
        sqlStore = JdbcStore.create(pool);
        execute("CREATE TABLE orders (item TEXT UNIQUE DEFERRABLE INITIALLY DEFERRED)");
    }

    @AfterAll
    static void dropDatabase() throws Exception {
        if (database != null) {
            sqlStore.close();
            pool.close();
            database.close();
        }
    }

    @BeforeEach
    void startAfresh() throws SQLException {
        execute("DELETE FROM orders");
        sqlSemel =
                Semel.builder(sqlStore).namespace(UUID.randomUUID().toString()).build();
    }

    @AfterEach
    void stop() {
        sqlSemel.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theResponseCommitsWithTheWritesAndIsSentOnlyThen(boolean ownBoundary) throws Exception {
        byte[] body = randomBytes(200_000);
        deploy(transactional(ownBoundary, Protection.transactional()), (request, response) -> {
            order(request);
            response.setContentLength(body.length);
            response.getOutputStream().write(body);
            response.getOutputStream().close();
            runs.addAndGet(100);
            release.await();
        });
        CompletableFuture<Reply> first = post("/orders").sendAsync();
        until(() -> runs.get() > 100);
        assertThat(post("/orders").send().summary()).isEqualTo("409 in-progress");
        assertThat(first).isNotDone();
        assertThat(orders()).isZero();

        release.countDown();
        assertThat(first.join().body()).isEqualTo(body);
        assertThat(orders()).isOne();
        assertThat(post("/orders").send().summary()).isEqualTo("200 replayed");
        assertThat(state()).contains("completed");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anyServerErrorOrRefusalRollsBackAndFreesTheKey(boolean ownBoundary) throws Exception {
        deploy(transactional(ownBoundary, Protection.transactional()), (request, response) -> {
            order(request);
            switch (request.getQueryString()) {
                case "throw" -> throw new SQLException("failed");
                case "nothing" -> protection(request).nothingHappened();
                case "async" -> request.startAsync();
                case "error" -> response.sendError(500);
                default -> response.setStatus(Integer.parseInt(request.getQueryString()));
            }
        });
        assertThat(List.of("500", "502", "503", "429", "throw", "error", "nothing", "async"))
                .map(ending -> post("/orders?" + ending).send().summary())
                .containsExactly("500", "502", "503", "429", "500", "500", "200", "500");
        assertThat(orders()).isZero();
        assertThat(summaries(post("/orders?402"), post("/orders?402"))).containsExactly("402", "402 replayed");
        assertThat(orders()).isOne();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFailedCommitIsNeverSentAsASuccess(boolean ownBoundary) throws Exception {
        execute("INSERT INTO orders VALUES ('k')");
        deploy(transactional(ownBoundary, Protection.transactional()), (request, response) -> {
            order(request);
            response.addCookie(new Cookie("order", "placed"));
            response.sendRedirect("/orders/1");
        });
        Reply failure = post("/orders").send();
        assertThat(failure.status()).isGreaterThanOrEqualTo(500);
        assertThat(failure.headers())
                .map(header -> header.getKey().toLowerCase(Locale.ROOT))
                .doesNotContain("location", "set-cookie");

        execute("DELETE FROM orders");
        assertThat(post("/orders").send().summary()).isEqualTo("302");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void moreWaitingDuplicatesThanConnectionsAllGetTheFirstResponse(boolean ownBoundary) throws Exception {
        Protection waiting = Protection.transactional().waitFor(Duration.ofMinutes(1));
        deploy(transactional(ownBoundary, waiting), (request, response) -> {
            order(request);
            release.await();
        });
        List<CompletableFuture<Reply>> all =
                Stream.generate(post("/orders")::sendAsync).limit(10).toList();
        until(() -> runs.get() == 1);
        assertThat(orders()).isZero();
        release.countDown();
        assertThat(all)
                .map(reply -> reply.join().summary())
                .containsOnlyOnce("200")
                .containsOnly("200", "200 replayed");
        assertThat(orders()).isOne();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCancellationWaitsForNoTransactionAndWinsOnlyAfterARollback(boolean ownBoundary) throws Exception {
        deploy(transactional(ownBoundary, Protection.transactional()), (request, response) -> {
            order(request);
            release.await();
            response.setStatus(protection(request).key().equals("k") ? 201 : 500);
        });
        List<CompletableFuture<Reply>> open = List.of(
                post("/orders").sendAsync(),
                request("POST", "/orders").key("fails").sendAsync());
        until(() -> runs.get() == 2);
        Sender committing = request("POST", "/_semel/keys/k/cancel");
        Sender failing = request("POST", "/_semel/keys/fails/cancel?path=/orders");
        assertThat(List.of(committing, failing))
                .allMatch(cancel -> cancel.send().text().contains("running"));

        release.countDown();
        open.forEach(CompletableFuture::join);
        assertThat(committing.send().text()).contains("completed");
        assertThat(failing.send().text()).contains("cancelled");
        assertThat(summaries(
                        request("POST", "/orders").key("fails"),
                        request("POST", "/leased").key("fails")))
                .containsOnly("410 key-cancelled");
        assertThat(orders()).isOne();
        assertThat(runs).hasValue(2);
    }

    @Test
    void durableWorkThatGoesOnAfterALeasedRequestIsNotCancelled() {
        deploy(transactional(false, Protection.transactional()), (request, response) -> {
            protection(request).exceptionHandled(new WorkContinuesException("It goes on", null), true);
            protection(request).nothingHappened();
            response.setStatus(202);
        });
        assertThat(summaries(post("/leased"), post("/leased"))).containsExactly("202", "202");

        assertThat(List.of("", "?path=/leased"))
                .map(query ->
                        request("POST", "/_semel/keys/k/cancel" + query).send().text())
                .allMatch(answer -> answer.contains("running"));
    }

    @Test
    void aResponseOverTheLimitCommitsAndReachesTheFirstCallerWhole() throws Exception {
        deploy(
                transactional(false, Protection.transactional())
                        .rules(HttpRules.builder().maxResponseBytes(1000).build()),
                (request, response) -> {
                    order(request);
                    response.getOutputStream().write(randomBytes(500_000));
                });
        assertThat(post("/orders").send().body()).isEqualTo(randomBytes(500_000));
        assertThat(post("/orders").send().summary()).isEqualTo("410 response-not-stored");
        assertThat(orders()).isOne();
    }

    @Test
    void aRetryLearnsTheTruthAboutACommitWhoseReplyWasLost() throws Exception {
        try (Relay relay = Relay.to(Server.POSTGRESQL.host(), Server.POSTGRESQL.port());
                HikariDataSource relayed = new HikariDataSource()) {
            relayed.setJdbcUrl(database.via(relay.port()).jdbcUrl());
            relayed.setMaximumPoolSize(1);
            TransactionBoundary lossy = work -> {
                try (Connection connection = relayed.getConnection()) {
                    connection.setAutoCommit(false);
                    work.accept(connection);
                    relay.dropNextReply();
                    connection.commit();
                }
            };
            deploy(
                    transactional(false, Protection.transactional()).transactions(lossy),
                    (request, response) -> order(request));
            assertThat(post("/orders").send().summary()).isEqualTo("502 outcome-unknown");
        }
        deploy(transactional(false, Protection.transactional()), (request, response) -> order(request));
        assertThat(post("/orders").send().summary()).isEqualTo("200 replayed");
        assertThat(orders()).isOne();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRequestWithoutAKeyStillGetsATransactionAndAlwaysRuns(boolean ownBoundary) throws Exception {
        deploy(transactional(ownBoundary, Protection.transactional().requireKey(true)), (request, response) -> {
            order(request);
            response.setStatus(Integer.parseInt(request.getQueryString()));
        });
        Sender put = request("PUT", "/orders?200");
        assertThat(summaries(put, put, request("DELETE", "/orders?500"))).containsExactly("200", "200", "500");
        assertThat(orders()).isEqualTo(2);
    }

    @Test
    void aKeyIsOneKeyOnLeasedAndTransactionalPaths() {
        deploy(
                transactional(false, Protection.transactional()),
                (request, response) ->
                        response.setStatus(request.getRequestURI().equals("/doubt") ? 504 : 200));
        for (List<String> paths :
                List.of(List.of("/orders", "/pay"), List.of("/pay", "/orders"), List.of("/doubt", "/orders"))) {
            String key = paths.get(0);
            request("POST", paths.get(0)).key(key).send();
            assertThat(request("POST", paths.get(1)).key(key).send().summary())
                    .as(key)
                    .isEqualTo("422 key-reused");
        }
        deploy(IdempotencyFilter.builder(sqlSemel).defaults(Protection.transactional()), (request, response) -> {});
        assertThat(summaries(
                        request("POST", "/pay").key("/pay"),
                        request("POST", "/doubt").key("/doubt")))
                .containsExactly("200 replayed", "502 outcome-unknown");
        assertThat(runs).hasValue(3);
    }

    @Test
    void aTransactionThatCannotBeginRunsNothing() {
        TransactionBoundary down = work -> {
            throw new SQLException("no connection");
        };
        deploy(transactional(false, Protection.transactional()).transactions(down), (request, response) -> {});
        assertThat(post("/orders").send().summary()).isEqualTo("503 store-unavailable");
        assertThat(runs).hasValue(0);
    }

    @Test
    void aFormsTokenOutlivesARollbackAndNothingElse() throws Exception {
        deploy(IdempotencyFilter.builder(sqlSemel).form("/orders", Protection.transactional()), (request, response) -> {
            if (request.getMethod().equals("GET")) {
                response.getWriter().print(FormToken.issue(request, "/orders").orElseThrow());
            } else {
                order(request);
                response.setStatus(runs.get() == 1 ? 500 : 403);
            }
        });
        String token = request("GET", "/").with("X-User", "a").send().text();
        Sender submit = request("POST", "/orders")
                .with("X-User", "a")
                .with("Content-Type", FORM)
                .body("_semel=" + token);
        assertThat(summaries(submit, submit, submit)).containsExactly("500", "403", "403 replayed");
        assertThat(orders()).isOne();
    }

    private IdempotencyFilter.Builder transactional(boolean ownBoundary, Protection protection) {
        IdempotencyFilter.Builder filter = IdempotencyFilter.builder(sqlSemel).path("/orders", protection);
        return ownBoundary ? filter.transactions(TransactionalPathTest::inTransaction) : filter;
    }

    /** The pool rolls back what is not committed. */
    private static void inTransaction(Consumer<Connection> work) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            work.accept(connection);
            connection.commit();
        }
    }

    private static void order(HttpServletRequest request) throws SQLException {
        try (PreparedStatement insert =
                protection(request).connection().prepareStatement("INSERT INTO orders VALUES (?)")) {
            insert.setString(1, protection(request).key());
            insert.execute();
        }
    }

    private static int orders() throws SQLException {
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement();
                ResultSet count = statement.executeQuery("SELECT count(*) FROM orders")) {
            count.next();
            return count.getInt(1);
        }
    }

    private static void execute(String sql) throws SQLException {
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}
