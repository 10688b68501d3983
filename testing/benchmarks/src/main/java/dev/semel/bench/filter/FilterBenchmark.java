package dev.semel.bench.filter;

import static dev.semel.bench.Workload.randomKey;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.bench.Benchmark;
import dev.semel.bench.Comparisons;
import dev.semel.bench.Contest;
import dev.semel.bench.Network;
import dev.semel.bench.Report;
import dev.semel.bench.Settings;
import dev.semel.bench.SpringApp;
import dev.semel.bench.SqlServer;
import dev.semel.bench.large.Basket;
import dev.semel.bench.peers.BoundKeys;
import dev.semel.bench.peers.Pairs;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.databind.json.JsonMapper;

/** What the servlet filter costs in Spring Boot's Tomcat. The rivals are in a second application, without Semel. */
public final class FilterBenchmark implements Benchmark {
    private static final Option WARM_UP = new Option("warm-up-rounds", 25, 0, 1_000);
    private static final Option ROUNDS = new Option("rounds", 7, 1, 1_000);
    private static final Option TURN_MILLIS = new Option("turn-millis", 300, 10, 600_000);
    private static final Option CALLERS = new Option("callers", 16, 1, 32);

    /** More would only wait for a core. */
    private static final int MAX_LARGE_CALLERS = 4;

    private static final List<String> WEB = List.of(
            "spring.main.web-application-type=servlet",
            "spring.datasource.hikari.maximum-pool-size=36",
            "server.address=127.0.0.1",
            "server.port=0",
            "server.shutdown=immediate");

    @Override
    public String name() {
        return "filter";
    }

    @Override
    public String description() {
        return "the servlet filter and form tokens in Tomcat, against a controller that uses Spring Integration";
    }

    @Override
    public List<Option> options() {
        return List.of(WARM_UP, ROUNDS, TURN_MILLIS, CALLERS, Network.LATENCY);
    }

    @Override
    public Report run(Settings settings) throws Exception {
        Contest contest = settings.contest(
                WARM_UP.in(settings), ROUNDS.in(settings), Duration.ofMillis(TURN_MILLIS.in(settings)));
        Comparisons comparisons = new Comparisons();
        try (SqlServer server = SqlServer.postgresql(settings)) {
            server.execute("CREATE TABLE orders (id SERIAL PRIMARY KEY, cents BIGINT)");
            BoundKeys.createTable(server);
            try (ConfigurableApplicationContext filtered = start(
                            server,
                            "semel.forms.secrets=" + randomKey(),
                            "semel.http.paths[0].pattern=/form",
                            "semel.http.paths[0].form=true",
                            "semel.http.paths[1].pattern=/place",
                            "semel.http.paths[1].guarantee=transactional");
                    ConfigurableApplicationContext plain = start(
                            server,
                            "spring.autoconfigure.exclude=dev.semel.spring.internal.boot.SemelAutoConfiguration")) {
                pairs(Browser.of(filtered, ""), Browser.of(plain, "/peer"), Browser.of(plain, ""), (int)
                                CALLERS.in(settings))
                        .compare(server, contest, 1, comparisons);
            }
        }
        Report report = comparisons.report();
        report.note(contest.method());
        report.note("A form's operation is two requests: one gets a token, and one submits it.");
        return report;
    }

    private static ConfigurableApplicationContext start(SqlServer server, String... properties) {
        return SpringApp.start(
                server,
                Checkout.class,
                Stream.concat(WEB.stream(), Stream.of(properties)).toArray(String[]::new));
    }

    private static Pairs pairs(Browser semel, Browser peer, Browser unprotected, int callers) throws IOException {
        byte[] small = JsonMapper.shared().writeValueAsBytes(Basket.of(2));
        byte[] large = JsonMapper.shared().writeValueAsBytes(Basket.of(Basket.LARGE));
        byte[] form = form(8, 3);
        byte[] largeForm = form(500, 270);
        byte[] upload = Browser.multipart(file());
        String used = randomKey();
        semel.postJson("/pay", used, small);
        peer.postJson("/pay", used, small);
        int few = Math.min(callers, MAX_LARGE_CALLERS);
        return new Pairs()
                .first(
                        "leased",
                        callers,
                        () -> semel.postJson("/pay", randomKey(), small),
                        () -> peer.postJson("/pay", randomKey(), small))
                .andUnprotected(() -> unprotected.postJson("/pay", randomKey(), small))
                .first(
                        "transactional",
                        callers,
                        () -> semel.postJson("/place", randomKey(), small),
                        () -> peer.postJson("/place", randomKey(), small))
                .replays(
                        "replays",
                        callers,
                        () -> semel.postJson("/pay", used, small),
                        () -> peer.postJson("/pay", used, small))
                .first(
                        "1 MiB of JSON",
                        few,
                        () -> semel.postJson("/pay", randomKey(), large),
                        () -> peer.postJson("/pay", randomKey(), large))
                .first(
                        "1 MiB upload",
                        few,
                        () -> semel.upload("/upload", randomKey(), upload),
                        () -> peer.upload("/upload", randomKey(), upload))
                .first("form", callers, () -> semel.submit("/form", form), () -> peer.submit("/form", form))
                .first(
                        "1 MiB form",
                        few,
                        () -> semel.submit("/form", largeForm),
                        () -> peer.submit("/form", largeForm));
    }

    /** Returns the largest file that Spring Boot accepts by default. */
    private static byte[] file() {
        byte[] file = new byte[1 << 20];
        new Random(0).nextBytes(file);
        return file;
    }

    private static byte[] form(int fields, int wordsInEach) {
        Random random = new Random(fields);
        return IntStream.range(0, fields)
                .mapToObj(i -> "field" + i + "=" + URLEncoder.encode(Basket.words(random, wordsInEach), UTF_8))
                .collect(Collectors.joining("&"))
                .getBytes(UTF_8);
    }
}
