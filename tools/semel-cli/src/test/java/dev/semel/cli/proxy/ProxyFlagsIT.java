package dev.semel.cli.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.semel.cli.Bank;
import dev.semel.cli.Jar;
import dev.semel.cli.Proxy;
import dev.semel.cli.Run;
import dev.semel.testing.http.HandlerServer;
import dev.semel.testing.http.Reply;
import dev.semel.testing.http.Sender;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each flag reaches the gateway. What the gateway then does is its own tests' business. */
class ProxyFlagsIT {
    @TempDir
    Path directory;

    private Proxy proxy(Bank bank, String flags) {
        return new Proxy(new Jar(directory), bank.url(), flags.split(" ", -1));
    }

    @Test
    void aRestartWithANewCallerHeaderIsRefusedUnlessItIsAllowed() throws IOException {
        try (Bank bank = new Bank()) {
            try (Proxy first = proxy(bank, "--store sqlite:keys.db")) {
                first.payment("k").send();
                first.stop();
            }
            String changed = "--store sqlite:keys.db --caller-header X-User";

            try (Proxy refused = proxy(bank, changed)) {
                assertThat(refused.process().awaitLine("its first line", line -> true))
                        .contains("POST /payments", " --allow-key-change");
                assertThat(refused.process().awaitExit()).isEqualTo(1);
            }

            Files.writeString(directory.resolve("semel.yaml"), "allow-key-change: true");
            try (Proxy allowed = proxy(bank, changed + " --config semel.yaml")) {
                assertThat(allowed.payment("k").with("X-User", "ada").send().summary())
                        .isEqualTo("201");
            }
        }
    }

    @Test
    void setsTheHeadersTheNamespaceAndTheRetention() throws IOException {
        try (Bank bank = new Bank();
                Proxy proxy = proxy(
                        bank,
                        "--require-key --key-header X-Key --caller-header X-User --namespace shop --retention 7d")) {
            Sender keyless = Sender.of("POST", proxy.url().resolve("/payments"));
            Sender keyed = keyless.with("X-Key", "k");

            assertThat(keyless.send().summary()).isEqualTo("400 key-missing");
            assertThat(keyed.with("X-User", "ada").send().summary()).isEqualTo("201");
            assertThat(keyed.with("X-User", "bob").send().summary()).isEqualTo("201");
            assertThat(keyed.with("X-User", "ada").send().summary()).isEqualTo("201 replayed");
        }
        JsonNode record = Run.semel("keys", "list", "--json", "--store", "sqlite:" + directory.resolve("semel.db"))
                .json()
                .get(0);
        assertThat(record.get("namespace").asText()).isEqualTo("shop");
        assertThat(Instant.parse(record.get("expiresAt").asText()))
                .isAfter(Instant.now().plus(Duration.ofDays(6)));
    }

    @Test
    void setsTheWaitAndTheRerunPolicyAndWarnsOfAStoreInMemory() throws IOException {
        try (Bank bank = new Bank();
                Proxy proxy = proxy(bank, "--store memory: --wait 50s --on-doubt rerun")) {
            proxy.payment("held").sendAsync();
            bank.awaitCharge("held");
            CompletableFuture<Reply> duplicate = proxy.payment("held").sendAsync();
            proxy.payment("lost").send();
            proxy.payment("lost").send();
            bank.release();

            assertThat(duplicate.join().summary()).isEqualTo("201 replayed");
            assertThat(bank.charges()).containsEntry("lost", 2);
            proxy.stop();
            assertThat(proxy.process().lines()).anyMatch(line -> line.contains("WARN  The store is in memory"));
        }
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void aResolverAloneMeansAskAfterTheTimeoutAndTheSettleDelayGiven() throws IOException {
        try (Bank bank = new Bank();
                HandlerServer resolver =
                        HandlerServer.start(question -> Reply.of(200, "{\"outcome\": \"not-happened\"}"));
                Proxy proxy = proxy(bank, "--upstream-timeout 1s --settle 0s --resolver " + resolver.url())) {
            assertThat(proxy.payment("held").send().summary()).isEqualTo("504 outcome-unknown");

            // Less than the default settle delay, and a small part of the default timeout.
            await().atMost(Duration.ofSeconds(28)).until(() -> {
                proxy.payment("held").send();
                return bank.charges().getOrDefault("held", 0) > 1;
            });
        }
    }

    @Test
    void aBusyPortGetsOneClearLine() throws IOException {
        try (Bank bank = new Bank()) {
            String taken = bank.url().getAuthority();

            assertThat(new Jar(directory)
                            .run("proxy", "--upstream", "" + bank.url(), "--listen", taken)
                            .failure())
                    .contains("Cannot listen on " + taken);
        }
    }
}
