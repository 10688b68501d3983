package dev.semel.cli.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.semel.cli.Bank;
import dev.semel.cli.Main;
import dev.semel.cli.store.StoreUrl;
import dev.semel.testing.Child;
import dev.semel.testing.ChildJvm;
import dev.semel.testing.Database;
import dev.semel.testing.PrivateServer;
import dev.semel.testing.Server;
import dev.semel.testing.SlowLink;
import dev.semel.testing.http.HandlerServer;
import dev.semel.testing.http.Reply;
import dev.semel.testing.http.Sender;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code semel proxy}, with its own pool, while things happen to its SQL store. */
class SqlGatewayTest {
    @TempDir
    Path directory;

    @Test
    void refusesCallsAndLogsAnErrorOnceItsSqliteFileIsDeleted() throws IOException {
        Path file = directory.resolve("semel.db");
        try (Bank bank = new Bank();
                Child gateway = start(bank.url(), "sqlite:" + file)) {
            payInTheEnd(gateway, "before");

            Files.delete(file);

            assertThat(pay(gateway, "after")).isEqualTo("503 store-unavailable");
            gateway.awaitLine("an error", line -> line.contains("ERROR") && line.contains("deleted or replaced"));
            assertThat(bank.charges()).containsOnlyKeys("before");
        }
    }

    @Test
    void followsAPostgresqlFailoverAndStaysAwayFromTheOldPrimary() throws IOException {
        try (PrivateServer old = PrivateServer.start(Server.POSTGRESQL);
                PrivateServer standby = old.startStandby();
                Bank bank = new Bank();
                Child gateway = start(bank.url(), urlOf(old, standby))) {
            old.execute("ALTER SYSTEM SET synchronous_standby_names = '*'", "SELECT pg_reload_conf()");
            payInTheEnd(gateway, "before");

            old.execute("ALTER SYSTEM RESET synchronous_standby_names");
            old.kill();
            standby.promote();
            payInTheEnd(gateway, "after");
            old.restart();
            standby.restart();

            payInTheEnd(gateway, "before");
            payInTheEnd(gateway, "after");
            assertThat(bank.charges()).isEqualTo(Map.of("before", 1, "after", 1));
        }
    }

    @Test
    void passesOverAMariadbHostThatHasBecomeReadOnly() throws IOException {
        try (PrivateServer first = PrivateServer.start(Server.MARIADB);
                PrivateServer second = PrivateServer.start(Server.MARIADB);
                Bank bank = new Bank();
                Child gateway = start(bank.url(), urlOf(first, second))) {
            StoreUrl.parse(second.endpoint().storeUrl()).open().close();
            payInTheEnd(gateway, "before");

            first.restartWith("--read-only");

            payInTheEnd(gateway, "after");
            second.kill();
            assertThat(pay(gateway, "after")).isEqualTo("503 store-unavailable");
        }
    }

    @Test
    void aResultTooLargeForTheLinkIsRecordedWithoutItsBodyWhileOtherCallsGoOn() throws IOException {
        byte[] large = new byte[8_000_000];
        new Random(1).nextBytes(large);
        AtomicInteger exports = new AtomicInteger();
        try (Database database = Server.POSTGRESQL.freshDatabase();
                SlowLink link = new SlowLink(database.port(), 10_000_000);
                HandlerServer service = HandlerServer.start(
                        request -> request.headers("Idempotency-Key").contains("large")
                                ? Reply.of(200 + exports.incrementAndGet(), large)
                                : Reply.of(201, "paid"));
                Child gateway = start(service.url(), database.via(link.port()).storeUrl())) {
            payInTheEnd(gateway, "before");

            CompletableFuture<Reply> first = payment(gateway, "large").sendAsync();
            eventually().until(() -> link.bytesCarried() > 100_000);

            assertThat(pay(gateway, "meanwhile")).isEqualTo("201");
            assertThat(first.join().body()).isEqualTo(large);
            String retry = eventually()
                    .until(() -> pay(gateway, "large"), answer -> !answer.matches("(409 in-progress|503).*"));
            assertThat(retry).isEqualTo("410 response-not-stored");
            assertThat(exports).hasValue(1);
        }
    }

    private static Child start(URI upstream, String store) {
        Child gateway = ChildJvm.of(Main.class)
                .options("-Xmx512m", "-Dslf4j.provider=org.slf4j.jul.JULServiceProvider")
                .start("proxy", "--listen", "127.0.0.1:0", "--upstream", upstream.toString(), "--store", store);
        gateway.awaitLine("Listening on ");
        return gateway;
    }

    private static Sender payment(Child gateway, String key) {
        String ready = gateway.lines().stream()
                .filter(line -> line.startsWith("Listening on "))
                .findFirst()
                .orElseThrow();
        URI url = URI.create(ready.split("[ ,]", -1)[2]);
        return Sender.of("POST", url.resolve("/payments")).key(key).json("{}");
    }

    private static String pay(Child gateway, String key) {
        return payment(gateway, key).send().summary();
    }

    private static void payInTheEnd(Child gateway, String key) {
        eventually().until(() -> pay(gateway, key), answer -> answer.startsWith("201"));
    }

    private static ConditionFactory eventually() {
        return await().atMost(Bank.TIMEOUT).pollInterval(Duration.ofMillis(50));
    }

    private static String urlOf(PrivateServer first, PrivateServer second) {
        return first.endpoint()
                .storeUrl()
                .replace(":" + first.port(), ":" + first.port() + ",127.0.0.1:" + second.port());
    }
}
