package dev.semel.cli.proxy;

import static dev.semel.cli.Bank.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.semel.cli.Bank;
import dev.semel.cli.Jar;
import dev.semel.cli.Proxy;
import dev.semel.cli.Run;
import dev.semel.testing.http.Reply;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A gateway on its default store, a SQLite file, is ended while it works. */
class CrashIT {
    private static final int CLIENTS = 16;
    private static final int MAX_PAYMENTS_EACH = 2_000;
    private static final int ACKNOWLEDGED_BEFORE_THE_KILL = 400;
    private static final List<String> HELD = List.of("held-1", "held-2", "held-3");

    private final Set<String> sent = ConcurrentHashMap.newKeySet();
    private final Map<String, String> acknowledged = new ConcurrentHashMap<>();

    @TempDir
    Path directory;

    @Test
    void aGatewayKilledUnderLoadForgetsNothingAndForwardsNothingTwice() throws IOException {
        Jar jar = new Jar(directory);
        try (Bank bank = new Bank()) {
            killUnderLoad(jar, bank);
            Map<String, Integer> chargedBefore = bank.charges();
            bank.release();

            try (Proxy restarted = new Proxy(jar, bank.url())) {
                for (String key : sent) {
                    Reply retry = retryUntilNotRunning(restarted, key);
                    if (acknowledged.containsKey(key)) {
                        assertThat(retry.summary()).as(key).isEqualTo("201 replayed");
                        assertThat(retry.text()).isEqualTo(acknowledged.get(key));
                    } else if (chargedBefore.containsKey(key)) {
                        assertThat(retry.summary()).as(key).isIn("201 replayed", "502 outcome-unknown");
                    }
                }
                for (String key : HELD) {
                    assertThat(retryUntilNotRunning(restarted, key).summary()).isEqualTo("502 outcome-unknown");
                }
                assertThat(bank.charges().values()).containsOnly(1);

                resolveWhileItRuns(jar, restarted);
                assertThat(bank.charges())
                        .containsEntry("held-1", 1)
                        .containsEntry("held-2", 2)
                        .containsEntry("held-3", 1);
            }
        }
    }

    private void killUnderLoad(Jar jar, Bank bank) {
        try (Proxy proxy = new Proxy(jar, bank.url(), "--lease", "2s")) {
            HELD.forEach(key -> proxy.payment(key).sendAsync());
            HELD.forEach(bank::awaitCharge);
            List<CompletableFuture<Void>> clients = IntStream.range(0, CLIENTS)
                    .mapToObj(client ->
                            CompletableFuture.runAsync(() -> pay(proxy, client), run -> new Thread(run).start()))
                    .toList();
            await().atMost(TIMEOUT).until(() -> acknowledged.size() >= ACKNOWLEDGED_BEFORE_THE_KILL);

            proxy.process().kill();

            clients.forEach(CompletableFuture::join);
            assertThat(sent.size()).as("requests were under way").isGreaterThan(acknowledged.size());
        }
    }

    private void pay(Proxy proxy, int client) {
        for (int i = 0; i < MAX_PAYMENTS_EACH; i++) {
            String key = client + "-" + i;
            sent.add(key);
            try {
                Reply reply = proxy.payment(key).send();
                if (reply.status() == 201) {
                    acknowledged.put(key, reply.text());
                }
            } catch (CompletionException killed) {
                return;
            }
        }
    }

    private static Reply retryUntilNotRunning(Proxy proxy, String key) {
        Reply first = proxy.payment(key).send();
        return isFinal(first) ? first : await().atMost(TIMEOUT).until(proxy.payment(key)::send, CrashIT::isFinal);
    }

    private static boolean isFinal(Reply reply) {
        return reply.status() != 409 && reply.status() != 503;
    }

    private void resolveWhileItRuns(Jar jar, Proxy proxy) throws IOException {
        List<JsonNode> inDoubt =
                jar.run("keys", "list", "--state", "in-doubt", "--json").json();
        String happened = idOf("held-1", inDoubt);
        assertThat(jar.run("keys", "show", happened).out()).contains("POST /payments", "lease ran out");
        Files.writeString(directory.resolve("receipt"), "found at the bank");

        Run resolution = jar.run("keys", "resolve", happened, "--happened", "--status", "201", "--body", "receipt");
        jar.run("keys", "resolve", idOf("held-2", inDoubt), "--not-happened", "--force")
                .lines();

        assertThat(resolution.lines()).hasSize(1);
        assertThat(resolution.err())
                .hasLineCount(1)
                .contains(
                        "Resolved record " + happened, "semel keys resolve, run by " + System.getProperty("user.name"));
        Reply replay = proxy.payment("held-1").send();
        assertThat(replay.summary() + ": " + replay.text()).isEqualTo("201 replayed: found at the bank");
        assertThat(proxy.payment("held-2").send().summary()).isEqualTo("201");
        assertThat(proxy.payment("held-3").send().summary()).isEqualTo("502 outcome-unknown");
    }

    private static String idOf(String key, List<JsonNode> records) {
        return records.stream()
                .filter(record -> record.get("key").asText().equals(key))
                .findFirst()
                .orElseThrow()
                .get("id")
                .asText();
    }

    private static boolean isListening(URI url) {
        try (Socket socket = new Socket(url.getHost(), url.getPort())) {
            return socket.isConnected();
        } catch (IOException refused) {
            return false;
        }
    }

    @Test
    void sigtermLetsRunningRequestsFinishAndLeavesNothingInDoubt() throws IOException {
        Jar jar = new Jar(directory);
        try (Bank bank = new Bank();
                Proxy proxy = new Proxy(jar, bank.url())) {
            List<CompletableFuture<Reply>> running =
                    HELD.stream().map(key -> proxy.payment(key).sendAsync()).toList();
            HELD.forEach(bank::awaitCharge);

            proxy.process().terminate();
            await().atMost(TIMEOUT).until(() -> !isListening(proxy.url()));
            bank.release();

            assertThat(running)
                    .allSatisfy(reply -> assertThat(reply.join().summary()).isEqualTo("201"));
            assertThat(proxy.process().awaitExit()).isZero();
            assertThat(proxy.process().lines()).hasSize(3).last().asString().endsWith("Stopped");
        }
        assertThat(jar.run("keys", "list", "--json").json())
                .extracting(record -> record.get("state").asText())
                .containsExactly("completed", "completed", "completed");
        assertThat(directory.toFile().list()).containsExactly("semel.db");
    }
}
