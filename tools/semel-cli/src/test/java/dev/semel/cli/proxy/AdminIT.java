package dev.semel.cli.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.cli.Jar;
import dev.semel.cli.Proxy;
import dev.semel.cli.Run;
import dev.semel.testing.http.HandlerServer;
import dev.semel.testing.http.Reply;
import dev.semel.testing.http.Sender;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AdminIT {
    private static final String TOKEN = "correct-horse-battery-staple";

    @Test
    void thePackagedJarResolvesADoubtLogsWhoDidAndReportsItsDrain(@TempDir Path directory)
            throws IOException, InterruptedException {
        CountDownLatch arrived = new CountDownLatch(2);
        CountDownLatch release = new CountDownLatch(1);
        Path config = Files.writeString(directory.resolve("semel.yaml"), "admin-token: " + TOKEN + "\n");
        try (HandlerServer service = HandlerServer.start(request -> {
                    arrived.countDown();
                    if (arrived.getCount() > 0) {
                        return Reply.of(504, "");
                    }
                    release.await();
                    return Reply.of(201, "paid");
                });
                Proxy proxy = new Proxy(
                        new Jar(directory), service.url(), "--admin", "127.0.0.1:0", "--config", "" + config)) {
            proxy.url();
            URI admin =
                    URI.create(proxy.process().awaitLine("The console is on ").replaceAll(".* on ", ""));
            Sender doubts = Sender.of("GET", admin.resolve("/api/doubts"));
            Sender ready = Sender.of("GET", admin.resolve("/readyz"));
            proxy.payment("k").send();

            assertThat(Sender.of("GET", admin.resolve("/metrics")).send().text())
                    .contains("outcome=\"in-doubt\"} 1.0");
            assertThat(doubts.send().status()).isEqualTo(401);
            String id = Run.parse(doubts.with("Authorization", "Bearer " + TOKEN)
                            .send()
                            .text())
                    .at("/records/0/id")
                    .asText();
            Sender.of("POST", admin.resolve("/api/resolve"))
                    .with("Authorization", "Bearer " + TOKEN)
                    .json("{\"id\":\"" + id
                            + "\",\"outcome\":\"not-happened\",\"force\":true,\"note\":\"Ada\\nasked\"}")
                    .send();
            assertThat(proxy.process().awaitLine("Resolved record")).contains(id, "console at 127.0.0.1: Ada", "asked");

            CompletableFuture<Reply> retry = proxy.payment("k").sendAsync();
            arrived.await();
            assertThat(ready.send().status()).isEqualTo(200);
            proxy.process().terminate();
            Awaitility.await()
                    .atMost(Duration.ofMinutes(1))
                    .until(() -> ready.send().text().contains("draining"));
            release.countDown();
            assertThat(retry.join().text()).isEqualTo("paid");
            assertThat(proxy.process().awaitExit()).isZero();
            assertThat(proxy.process().lines()).noneMatch(line -> line.contains(TOKEN));
        }
    }
}
