package dev.semel.servlet;

import static dev.semel.servlet.InEachContainer.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.Semel;
import dev.semel.jdbc.JdbcStore;
import dev.semel.testing.Child;
import dev.semel.testing.ChildJvm;
import dev.semel.testing.Database;
import dev.semel.testing.Server;
import dev.semel.testing.http.Reply;
import dev.semel.testing.http.Sender;
import dev.semel.testkit.Relay;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Many requests wait in the filter at once, in an application with default settings and a heap of 96 MiB. */
class SmallHeapTest {
    private static final int REQUESTS = 120;

    private Database database;
    private Relay relay;
    private Child application;
    private String url;

    @BeforeEach
    void start() {
        database = Server.POSTGRESQL.freshDatabase();
        relay = Relay.to(database.host(), database.port());
        application = ChildJvm.of(Application.class)
                .options("-Xmx96m", "-XX:+ExitOnOutOfMemoryError")
                .start(database.via(relay.port()).jdbcUrl());
        url = application.awaitLine("Listening at ").replaceFirst(".*Listening at ", "");
    }

    @AfterEach
    void stop() {
        if (application != null) {
            application.close();
            relay.close();
            database.close();
        }
    }

    @Test
    void responsesThatWaitForAStoppedStoreAllReachTheirCallers() {
        List<CompletableFuture<Reply>> replies = sendUntilAllWait(n -> post("/export", n));
        relay.blackHole();
        application.send("answer");

        assertThat(replies)
                .map(CompletableFuture::join)
                .filteredOn(reply -> reply.status() != 503)
                .isNotEmpty()
                .allMatch(reply -> reply.body().length == Application.EXPORT_BYTES);
    }

    @Test
    void formsWithManyFieldsAreRefusedBeforeTheyFillTheHeap() {
        String fields = IntStream.range(0, 9_000).mapToObj(n -> n + "=1").collect(Collectors.joining("&"));
        List<CompletableFuture<Reply>> replies = sendUntilAllWait(
                n -> post("/form", n).with("Content-Type", InEachContainer.FORM).body(fields));
        application.send("answer");

        assertThat(replies).map(reply -> reply.join().summary()).containsOnly("200", "503 overloaded");
    }

    private Sender post(String path, int number) {
        return Sender.of("POST", URI.create(url + path)).key("k" + number);
    }

    /** One after the other, so that only what waits takes memory. */
    private List<CompletableFuture<Reply>> sendUntilAllWait(IntFunction<Sender> request) {
        return IntStream.range(0, REQUESTS)
                .mapToObj(n -> {
                    CompletableFuture<Reply> reply = request.apply(n).sendAsync();
                    until(() -> reply.isDone() || application.lines().contains("Handling k" + n));
                    return reply;
                })
                .toList();
    }

    /** Its handlers wait for a line on standard input. */
    static final class Application {
        static final int EXPORT_BYTES = 600_000;

        public static void main(String[] arguments) throws IOException {
            HikariDataSource pool = new HikariDataSource();
            pool.setJdbcUrl(arguments[0]);
            Semel semel = Semel.builder(JdbcStore.create(pool))
                    .storeTimeout(Duration.ofSeconds(2))
                    .build();
            CountDownLatch answer = new CountDownLatch(1);
            byte[] export = new byte[EXPORT_BYTES];
            URI url = Container.TOMCAT.deploy(IdempotencyFilter.builder(semel).build(), (request, response) -> {
                request.getParameter("1");
                System.out.println(
                        "Handling " + InEachContainer.protection(request).key());
                answer.await();
                if (request.getRequestURI().equals("/export")) {
                    response.getOutputStream().write(export);
                }
            });
            System.out.println("Listening at " + url);
            if (System.in.read() >= 0) {
                answer.countDown();
                System.in.readAllBytes();
            }
            System.exit(0);
        }
    }
}
