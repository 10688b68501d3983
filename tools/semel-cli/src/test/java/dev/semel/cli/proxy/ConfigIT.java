package dev.semel.cli.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.semel.cli.Bank;
import dev.semel.cli.Jar;
import dev.semel.cli.Proxy;
import dev.semel.cli.Run;
import dev.semel.testing.http.Sender;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfigIT {
    @TempDir
    Path directory;

    @Test
    void withTheExampleWebhooksSentFiveTimesEachReachTheUpstreamOnceAndLogsCanBeJson() throws IOException {
        String example = ConfigFixture.EXAMPLE.toAbsolutePath().toString();
        try (Bank bank = new Bank();
                Proxy proxy = new Proxy(new Jar(directory), bank.url(), "--config", example, "--log-format", "json")) {
            for (int delivery = 0; delivery < 5; delivery++) {
                for (int event = 0; event < 10; event++) {
                    Sender stripe = Sender.of("POST", proxy.url().resolve("/webhooks/stripe"))
                            .with("Stripe-Signature", "t=" + delivery)
                            .json("{\"id\":\"evt_%d\",\"pending_webhooks\":%d}".formatted(event, delivery));
                    Sender github = Sender.of("POST", proxy.url().resolve("/webhooks/github"))
                            .with("X-GitHub-Delivery", "evt_" + event)
                            .json("{}");
                    assertThat(List.of(stripe.send().summary(), github.send().summary()))
                            .containsOnly(delivery == 0 ? "201" : "201 replayed");
                }
            }
            assertThat(bank.charges().values()).containsExactly(20);

            proxy.payment("lost\"").with("Authorization", "Bearer hunter2").send();
            proxy.process().terminate();
            assertThat(proxy.process().awaitExit()).isZero();

            List<JsonNode> logs = proxy.process().lines().stream()
                    .filter(line -> !line.startsWith("Listening on "))
                    .map(Run::parse)
                    .toList();
            assertThat(logs)
                    .allSatisfy(log -> assertThat(log.fieldNames())
                            .toIterable()
                            .containsExactly("time", "level", "logger", "message"));
            assertThat(logs)
                    .anyMatch(log -> log.get("level").asText().equals("WARN")
                            && log.get("message").asText().contains("lost"));
            assertThat(logs.toString()).doesNotContain("hunter2", "amount");
        }
    }

    @Test
    void aPasswordInTheFileStaysOutOfADriversError() throws IOException {
        Path file = Files.writeString(
                directory.resolve("semel.yaml"),
                ConfigFixture.UPSTREAM + "store: jdbc:h2:mem:x;PASSWORD=hunter2;MODE=hunter2");

        Run run = new Jar(directory).run("proxy", "--config", file.toString());

        assertThat(run.exit()).isNotZero();
        assertThat(run.err()).contains("***").doesNotContain("hunter2");
    }

    @Test
    void aSecondInterruptEndsAStopThatWaitsForARequest() throws Exception {
        assumeTrue(interrupt("$$") != 0, "A shell's background job passes on that SIGINT is ignored");
        try (Bank bank = new Bank();
                Proxy proxy = new Proxy(new Jar(directory), bank.url(), "--store", "memory:")) {
            proxy.payment("held").sendAsync();
            bank.awaitCharge("held");
            proxy.process().terminate();
            proxy.process().awaitLine("Stopping");

            interrupt("" + proxy.process().pid());

            assertThat(proxy.process().awaitExit()).isEqualTo(1);
        }
    }

    private static int interrupt(String pid) throws IOException, InterruptedException {
        return new ProcessBuilder("sh", "-c", "kill -INT " + pid).start().waitFor();
    }
}
