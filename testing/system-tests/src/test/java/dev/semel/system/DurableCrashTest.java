package dev.semel.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.semel.Call;
import dev.semel.State;
import dev.semel.Status;
import dev.semel.system.DurableShop.Point;
import dev.semel.system.DurableShop.Release;
import dev.semel.testing.Child;
import dev.semel.testing.ChildJvm;
import dev.semel.testing.Server;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A shop is killed with {@code kill -9} at every point of a durable checkout and of its undo. No client ever retries,
 * and the bank does not de-duplicate.
 */
class DurableCrashTest {
    private static Child bankProcess;
    private static String bankUrl;

    private final String run = UUID.randomUUID().toString();
    private final Bank bank = new Bank(bankUrl);

    @BeforeAll
    static void openTheBank() {
        bankProcess = ChildJvm.of(Bank.class).start();
        bankUrl = bankProcess.awaitLine("http://");
    }

    @AfterAll
    static void closeTheBank() {
        bankProcess.close();
    }

    @ParameterizedTest(name = "{0}, finished by the {1} release")
    @CsvSource({"POSTGRESQL, FIRST", "POSTGRESQL, SECOND", "MYSQL, SECOND", "SQLITE, FIRST"})
    void everyOrderEndsPaidOnceOrFullyUndone(String kind, Release release, @TempDir Path directory) throws Exception {
        try (Tables tables = new Tables(kind, directory)) {
            // SQLite has one writer, so only the last order can be stopped inside a transaction.
            Map<String, Status<String>> ends = crashAndFinish(
                    tables.url,
                    release,
                    Stream.of(Point.values())
                            .filter(point -> !kind.equals("SQLITE")
                                    || !point.isInATransaction()
                                    || point == Point.INSIDE_RELEASE));

            for (String order : ends.keySet()) {
                List<String> notes = new ArrayList<>(List.of("reserved"));
                notes.add(ends.get(order).result().map("paid "::concat).orElse("released"));
                if (release == Release.SECOND) {
                    notes.addAll(order.startsWith("paid") ? List.of("coupon null", "shipped") : List.of("coupon null"));
                }
                assertThat(tables.notes("reserved", order)).as(order).containsExactlyInAnyOrderElementsOf(notes);
            }
        }
    }

    @Test
    void everyOrderOnRedisEndsChargedOnceAndRefundedOnlyIfRejected() throws Exception {
        crashAndFinish(
                Server.REDIS.storeUrl(),
                Release.FIRST,
                Stream.of(Point.values()).filter(point -> !point.isInATransaction()));
    }

    /** Kills the first release with an order at each point, lets a second process finish, and checks the bank's books. */
    private Map<String, Status<String>> crashAndFinish(String storeUrl, Release release, Stream<Point> points)
            throws Exception {
        List<String> orders = points.flatMap(this::ordersAt).toList();
        String[] arguments = Stream.concat(Stream.of(storeUrl, run, bankUrl), orders.stream())
                .toArray(String[]::new);
        try (Child shop = ChildJvm.of(DurableShop.class).start(arguments)) {
            shop.awaitLine("Every order is at its point");
            shop.kill();
        }

        Map<String, Status<String>> ends = new LinkedHashMap<>();
        try (DurableShop shop =
                new DurableShop(release, storeUrl, run, bank, Duration.ofMillis(100), (order, point) -> {})) {
            orders.forEach(order -> ends.put(
                    order,
                    await(order)
                            .atMost(Duration.ofMinutes(1))
                            .pollDelay(Duration.ZERO)
                            .until(() -> shop.checkout.status(Call.of(order)), end -> end.state() == State.COMPLETED)));
        }

        for (String order : orders) {
            Status<String> end = ends.get(order);
            if (order.startsWith("paid")) {
                assertThat(bank.receiptsOf(order))
                        .as(order)
                        .containsExactly(end.result().orElseThrow());
                assertThat(bank.receiptsOf("refund of " + order)).as(order).isEmpty();
            } else {
                assertThat(end.rejection()).as(order).containsInstanceOf(DurableShop.OutOfStock.class);
                assertThat(bank.receiptsOf(order)).as(order).hasSize(1);
                assertThat(bank.receiptsOf("refund of " + order)).as(order).hasSize(1);
            }
        }
        return ends;
    }

    private Stream<String> ordersAt(Point point) {
        Stream<String> ends = switch (point) {
            case INSIDE_CHARGE_AFTER_THE_DEBIT, AFTER_CHARGE -> Stream.of("paid", "rejected");
            case INSIDE_REFUND_BEFORE_THE_REQUEST, INSIDE_REFUND_AFTER_THE_CREDIT, INSIDE_RELEASE ->
                Stream.of("rejected");
            default -> Stream.of("paid");
        };
        return ends.map(end -> end + ":" + point + ":" + run);
    }
}
