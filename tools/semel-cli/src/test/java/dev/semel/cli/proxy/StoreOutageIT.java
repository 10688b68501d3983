package dev.semel.cli.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.semel.cli.Bank;
import dev.semel.cli.Jar;
import dev.semel.cli.Proxy;
import dev.semel.testing.Database;
import dev.semel.testing.PrivateServer;
import dev.semel.testing.Server;
import dev.semel.testing.http.HandlerServer;
import dev.semel.testing.http.Reply;
import dev.semel.testing.http.Sender;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A gateway with a heap of 128 MiB loses its store, while twice that much waits to be recorded. */
class StoreOutageIT {
    private static final int REQUESTS = 300;
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    private final AtomicInteger runs = new AtomicInteger();
    private final AtomicInteger waiting = new AtomicInteger();
    private final CountDownLatch release = new CountDownLatch(1);
    private URI admin;

    @TempDir
    Path directory;

    private static void until(Callable<Boolean> condition) {
        await().pollInterval(Duration.ofMillis(20)).atMost(TIMEOUT).until(condition);
    }

    private Proxy smallProxy(URI upstream, String store, String... flags) throws IOException {
        Path file = Files.writeString(directory.resolve("semel.yaml"), "admin: 127.0.0.1:0\nstore: " + store);
        List<String> all = new ArrayList<>(List.of("--config", file.toString()));
        all.addAll(List.of(flags));
        return new Proxy(new Jar(directory, "-Xmx128m"), upstream, all.toArray(String[]::new));
    }

    private int probe(Proxy proxy, String path) {
        if (admin == null) {
            // Lines are awaited in their order, and the gateway's address comes first.
            proxy.url();
            admin = URI.create(proxy.process().awaitLine("The console is on ").replaceAll(".* on ", ""));
        }
        return Sender.of("GET", admin.resolve(path)).send().status();
    }

    private Reply onceReleased(Reply reply) throws InterruptedException {
        waiting.incrementAndGet();
        release.await();
        return reply;
    }

    /** Ten at a time, so that a loaded machine's store refuses none. Each answer is its summary and its size. */
    private List<CompletableFuture<String>> sendAllUntilTheyWait(Proxy proxy) {
        List<CompletableFuture<String>> answers = new ArrayList<>();
        for (int i = 1; i <= REQUESTS; i++) {
            answers.add(proxy.payment("k" + i)
                    .sendAsync()
                    .handle((reply, failure) -> failure == null
                            ? reply.summary() + (reply.status() == 201 ? " " + reply.body().length : "")
                            : failure.toString()));
            if (i % 10 == 0) {
                until(() -> waiting.get() == answers.size());
            }
        }
        return answers;
    }

    private static List<String> joined(List<CompletableFuture<String>> answers) {
        return answers.stream().map(CompletableFuture::join).distinct().toList();
    }

    private void assertAlive(Proxy proxy) {
        assertThat(proxy.process().lines()).noneMatch(line -> line.matches("(?i).*out ?of ?memory.*"));
        assertThat(probe(proxy, "/healthz")).isEqualTo(200);
    }

    @Test
    void responsesThatWaitForTheStoreFitInMemoryAndNoneRunsAgain() throws IOException {
        Reply large = Reply.of(201, new byte[1 << 20]);
        try (PrivateServer store = PrivateServer.start(Server.POSTGRESQL);
                HandlerServer service = HandlerServer.start(request -> {
                    runs.incrementAndGet();
                    return onceReleased(large);
                });
                Proxy proxy = smallProxy(
                        service.url(),
                        store.endpoint().storeUrl(),
                        "--store-timeout",
                        "1s",
                        "--lease",
                        "10m",
                        "--upstream-timeout",
                        "40s")) {
            List<CompletableFuture<String>> answers = sendAllUntilTheyWait(proxy);

            store.kill();
            release.countDown();

            assertThat(joined(answers)).containsExactly("201 1048576");
            assertAlive(proxy);
            assertThat(probe(proxy, "/readyz")).isEqualTo(503);

            store.restart();
            for (int i = 1; i <= REQUESTS; i++) {
                Sender retry = proxy.payment("k" + i);
                await().pollDelay(Duration.ZERO)
                        .atMost(TIMEOUT)
                        .untilAsserted(() ->
                                assertThat(retry.send().summary()).isIn("201 replayed", "410 response-not-stored"));
            }
            assertThat(runs).hasValue(REQUESTS);
            assertAlive(proxy);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void resolversAnswersFitInMemory(boolean storeStops) throws IOException {
        Reply large = Reply.of(
                200,
                ("{\"outcome\":\"happened\",\"status\":201,\"body\":\"" + "x".repeat(900_000) + "\"}").getBytes(UTF_8));
        try (PrivateServer store = PrivateServer.start(Server.POSTGRESQL);
                HandlerServer service = HandlerServer.start(request -> {
                    runs.incrementAndGet();
                    return Reply.of(504, "");
                });
                HandlerServer resolver = HandlerServer.start(inquiry -> onceReleased(large));
                Proxy proxy = smallProxy(
                        service.url(),
                        store.endpoint().storeUrl(),
                        "--resolver",
                        "" + resolver.url(),
                        "--lease",
                        "3s")) {
            for (int i = 1; i <= REQUESTS; i++) {
                assertThat(proxy.payment("k" + i).send().status()).isEqualTo(504);
            }
            List<CompletableFuture<String>> answers = sendAllUntilTheyWait(proxy);

            if (storeStops) {
                store.kill();
            }
            release.countDown();

            assertThat(joined(answers))
                    .isSubsetOf(
                            "201 replayed 900000",
                            "410 response-not-stored",
                            "502 outcome-unknown",
                            "503 overloaded",
                            "503 store-unavailable");
            assertAlive(proxy);
            if (storeStops) {
                store.restart();
            }
            until(() -> proxy.payment("k1").send().summary().matches("201 replayed|410 .*"));
            assertThat(runs).hasValue(REQUESTS);
            assertAlive(proxy);
        }
    }

    @Test
    void aDatabaseThatOnlyReadsIsNotReady() throws IOException, SQLException {
        try (Database database = Server.POSTGRESQL.freshDatabase();
                Bank bank = new Bank();
                Proxy proxy = smallProxy(bank.url(), database.storeUrl());
                Connection connection = database.connect();
                Statement sql = connection.createStatement()) {
            assertThat(probe(proxy, "/readyz")).isEqualTo(200);
            String readOnly = "ALTER DATABASE " + connection.getCatalog() + " SET default_transaction_read_only = ";

            sql.execute(readOnly + "on");
            sql.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                    + " WHERE datname = current_database() AND pid <> pg_backend_pid()");

            until(() -> proxy.payment("k" + runs.incrementAndGet()).send().status() == 503
                    && proxy.process().lines().stream().anyMatch(line -> line.contains("read-only")));
            for (int i = 0; i < 5; i++) {
                assertThat(probe(proxy, "/readyz")).isEqualTo(503);
            }
            sql.execute(readOnly + "off");
            until(() -> probe(proxy, "/readyz") == 200);
        }
    }
}
