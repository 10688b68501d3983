package dev.semel.gateway.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Outcome;
import dev.semel.gateway.Admin;
import dev.semel.testing.http.Reply;
import dev.semel.testkit.FaultyStore.Fault;
import dev.semel.testkit.FaultyStore.Request;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ProbesTest extends AdminFixture {

    private String scrape() {
        return get("/metrics").send().text();
    }

    @Test
    void readinessFollowsTheStoreAndEndsWithTheDrain() throws IOException {
        start();
        assertThat(get("/readyz").send().status()).isEqualTo(200);
        store.disconnect();
        assertThat(get("/readyz").send().status()).isEqualTo(503);
        assertThat(get("/healthz").send().status()).isEqualTo(200);
        assertThat(scrape())
                .contains("semel_in_doubt NaN", "semel_in_doubt_oldest_age_seconds NaN", "semel_calls_total");
        store.restore();
        assertThat(get("/readyz").send().status()).isEqualTo(200);

        release = new CountDownLatch(1);
        CompletableFuture<Reply> running = payment("k").sendAsync();
        until(() -> runs.get() == 1);
        CompletableFuture<Void> closed = CompletableFuture.runAsync(gateway::close, task -> new Thread(task).start());
        until(() -> get("/readyz").send().text().equals("draining\n"));
        assertThat(get("/readyz").send().status()).isEqualTo(503);
        assertThat(get("/healthz").send().status()).isEqualTo(200);
        release.countDown();
        assertThat(running.join().status()).isEqualTo(201);
        closed.join();
    }

    @Test
    void aStoreThatAnswersReadsButRefusesWritesIsNotReady() throws IOException {
        start();
        for (Request write : List.of(Request.CLAIM, Request.COMPLETE, Request.UPDATE, Request.REMOVE, Request.LEASE)) {
            store.failAll(write, Fault.LOSE_REQUEST);
        }
        assertThat(get("/readyz").send().status()).isEqualTo(503);

        store.restore();
        assertThat(get("/readyz").send().status()).isEqualTo(200);
        assertThat(store.listUnfinished(null, 10).toCompletableFuture().join().items())
                .isEmpty();
    }

    @Test
    void idleConnectionsDoNotShutOutAProbe() throws IOException {
        start();
        for (int i = 0; i < 200; i++) {
            closing(new Socket(admin.url().getHost(), admin.url().getPort()));
        }

        assertThat(get("/healthz").send().status()).isEqualTo(200);
    }

    @Test
    void metricsCountOutcomesAndHoldNoKeyOrPath() throws IOException {
        start();
        assertThat(scrape()).contains("semel_calls_total{operation=\"http\",outcome=\"in-doubt\"} 0.0");
        payment("telltale-1").send();
        payment("telltale-1").send();
        request("/telltale", "telltale-1").send();
        payment("\"telltale").send();
        putInDoubt(payment("telltale-2"));
        now.addAndGet(42_000);

        until(() -> scrape().contains("semel_in_doubt_oldest_age_seconds 42.0"));
        assertThat(scrape())
                .contains(
                        "semel_calls_total{operation=\"http\",outcome=\"completed\"} 1.0",
                        "semel_calls_total{operation=\"http\",outcome=\"replayed\"} 1.0",
                        "semel_calls_total{operation=\"http\",outcome=\"key-reused\"} 1.0",
                        "semel_calls_total{operation=\"http\",outcome=\"in-doubt\"} 1.0",
                        "semel_gateway_refusals_total{code=\"key-invalid\"} 1.0",
                        "semel_store_latency_seconds_count{request=\"claim\"} 4",
                        "semel_in_doubt 1.0")
                .doesNotContain("telltale");
    }

    @Test
    void aDeadServiceShowsAsRefusalsAndNotAsFirstRuns() throws IOException {
        start();
        service.close();
        assertThat(payment("k").send().text()).contains("upstream-unreachable");

        assertThat(scrape()).contains("semel_gateway_refusals_total{code=\"upstream-unreachable\"} 1.0");
        assertThat(get("/api/traffic").send().text()).contains("\"refusals\":1").doesNotContain("\"firstRuns\":1");
    }

    @Test
    void everyMetricThatTheAlertRulesOrTheManualNameExists() throws IOException {
        Admin.Builder port = Admin.builder("127.0.0.1", 0);
        start(port, settings -> {});
        port.listener().ranInBackground("checkout", new Outcome.Completed<>("paid", false));
        String text = Files.readString(Path.of("../../docs/alerts.yml"))
                + Files.readString(Path.of("../../docs/operations.md"));
        List<String> names = Pattern.compile("\\bsemel_\\w+")
                .matcher(text)
                .results()
                .map(MatchResult::group)
                .toList();
        String scraped = scrape();
        assertThat(names).isNotEmpty().allSatisfy(name -> assertThat(scraped).containsPattern("\\b" + name + "\\b"));
    }

    @Test
    void aSilentStoreFillsTheConsolesQueueButNeverTheEventLoop() throws IOException {
        start();
        store.failAll(Request.OTHER, Fault.STALL);
        List<CompletableFuture<Reply>> listings =
                Stream.generate(() -> get("/api/doubts").sendAsync()).limit(25).toList();
        until(() -> listings.stream().filter(CompletableFuture::isDone).count() == 6);

        assertThat(listings)
                .filteredOn(CompletableFuture::isDone)
                .allMatch(reply -> reply.join().status() == 503);
        assertThat(get("/readyz").send().status()).isEqualTo(200);
        assertThat(get("/api/traffic").send().status()).isEqualTo(200);
        store.restore();
        assertThat(listings).filteredOn(reply -> reply.join().status() == 200).hasSize(19);
    }

    @Test
    void theChartKeepsFiveMinutesOfStepsAndTheOneThatIsFilling() {
        AtomicLong total = new AtomicLong();
        TrafficHistory traffic = new TrafficHistory(() -> new TrafficHistory.Counts(total.get(), 0, 0));
        for (int step = 1; step <= 100; step++) {
            total.addAndGet(step);
            traffic.endStep();
        }
        total.addAndGet(7);
        assertThat(traffic.steps())
                .extracting(TrafficHistory.Counts::firstRuns)
                .hasSize(60)
                .startsWith(42L, 43L)
                .endsWith(100L, 7L);
    }
}
