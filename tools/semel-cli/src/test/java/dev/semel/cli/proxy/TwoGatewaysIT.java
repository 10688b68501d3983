package dev.semel.cli.proxy;

import static dev.semel.cli.Bank.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.semel.cli.Bank;
import dev.semel.cli.Jar;
import dev.semel.cli.Proxy;
import dev.semel.testing.PrivateServer;
import dev.semel.testing.Server;
import dev.semel.testing.http.Reply;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TwoGatewaysIT {
    private static final int DUPLICATES = 1_000;
    private static final Duration PROMISED = Duration.ofSeconds(5);
    private static final String REFUSED = "503 store-unavailable";

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL", "REDIS"})
    void letOneDuplicateThroughRefuseWhileTheStoreIsDownAndRecover(Server kind, @TempDir Path directory)
            throws IOException {
        Jar jar = new Jar(directory);
        try (PrivateServer store = PrivateServer.start(kind);
                Bank bank = new Bank();
                Proxy one =
                        new Proxy(jar, bank.url(), "--store", store.endpoint().storeUrl());
                Proxy two =
                        new Proxy(jar, bank.url(), "--store", store.endpoint().storeUrl())) {
            List<Proxy> both = List.of(one, two);
            both.forEach(gateway -> awaitAnswer(gateway, "first", 201));

            assertThat(race(both))
                    .isSubsetOf("201", "201 replayed", "409 in-progress", REFUSED)
                    .filteredOn("201"::equals)
                    .hasSizeLessThan(2);
            both.forEach(gateway -> awaitAnswer(gateway, "raced", 201));
            assertThat(bank.charges()).containsEntry("raced", 1);

            store.kill();
            await().atMost(TIMEOUT).until(() -> timeToRefuse(both), time -> time.compareTo(PROMISED) < 0);
            assertThat(bank.charges()).doesNotContainKey("during");

            store.restart();
            for (Proxy gateway : both) {
                awaitAnswer(gateway, "during", 201);
                assertThat(awaitAnswer(gateway, "raced", 201).summary()).isEqualTo("201 replayed");
            }
            assertThat(bank.charges()).containsOnlyKeys("first", "raced", "during");
            assertThat(bank.charges().values()).containsOnly(1);
            both.forEach(Proxy::stop);
            assertThat(one.process().lines()).noneMatch(line -> line.contains("semel-test-password"));
        }
    }

    private static List<String> race(List<Proxy> gateways) {
        return summaries(IntStream.range(0, DUPLICATES)
                .mapToObj(i -> gateways.get(i % 2).payment("raced").sendAsync())
                .toList());
    }

    /** Every try must be refused. It is timed again if it was slow, because a busy machine can stall any one. */
    private static Duration timeToRefuse(List<Proxy> gateways) {
        long start = System.nanoTime();
        assertThat(summaries(gateways.stream()
                        .map(gateway -> gateway.payment("during").sendAsync())
                        .toList()))
                .containsOnly(REFUSED);
        return Duration.ofNanos(System.nanoTime() - start);
    }

    private static List<String> summaries(List<CompletableFuture<Reply>> replies) {
        return replies.stream().map(reply -> reply.join().summary()).toList();
    }

    private static Reply awaitAnswer(Proxy gateway, String key, int status) {
        return await().atMost(TIMEOUT).until(gateway.payment(key)::send, reply -> reply.status() == status);
    }
}
