package dev.semel.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.semel.Call;
import dev.semel.Outcome;
import dev.semel.State;
import dev.semel.system.Shop.Point;
import dev.semel.testing.Child;
import dev.semel.testing.ChildJvm;
import dev.semel.testing.Server;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A shop is killed with {@code kill -9} at every point of a checkout, against a bank that does not de-duplicate. */
class CheckoutCrashTest {
    private static final Duration NEVER = Duration.ofHours(1);
    private static final Duration TIMEOUT = Duration.ofMinutes(1);
    private static final Point SLOW_BANK = Point.INSIDE_CHARGE_WITH_THE_BANK_STILL_WORKING;

    private static Child bankProcess;
    private static String bankUrl;
    private static Bank bank;

    private final String run = UUID.randomUUID().toString();
    private final List<String> orders = new ArrayList<>();
    private final Map<String, String> told = new HashMap<>();

    @BeforeAll
    static void openTheBank() {
        bankProcess = ChildJvm.of(Bank.class).start();
        bankUrl = bankProcess.awaitLine("http://");
        bank = new Bank(bankUrl);
    }

    @AfterAll
    static void closeTheBank() {
        bankProcess.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"POSTGRESQL", "MYSQL", "SQLITE"})
    void everyOrderEndsWithOneReservationOneDebitAndOnePaidRow(String kind, @TempDir Path directory) throws Exception {
        try (Tables tables = new Tables(kind, directory)) {
            // SQLite has one writer, so only a process's last order can be stopped inside a transaction.
            Stream<Point> others =
                    EnumSet.complementOf(EnumSet.of(Point.INSIDE_RESERVE, Point.INSIDE_MARK_PAID)).stream();
            crash(
                    tables.url,
                    Stream.concat(others, Stream.of(Point.INSIDE_RESERVE)).map(point -> order("checkout", point)));
            crash(tables.url, Stream.concat(payments(), Stream.of(order("checkout", Point.INSIDE_MARK_PAID))));

            recover(tables.url);

            assertThat(orders).hasSize(Point.values().length + 4);
            for (String order : orders) {
                assertThat(bank.receiptsOf(order)).as(order).containsExactly(told.get(order));
                if (order.startsWith("checkout")) {
                    assertThat(tables.notes("reserved", order)).as(order).hasSize(1);
                    assertThat(tables.notes("paid", order)).as(order).containsExactly(told.get(order));
                }
            }
        }
    }

    @Test
    void everyPaymentOnRedisEndsWithOneDebit() throws Exception {
        crash(Server.REDIS.storeUrl(), payments());

        recover(Server.REDIS.storeUrl());

        assertThat(orders).hasSize(4);
        for (String order : orders) {
            assertThat(bank.receiptsOf(order)).as(order).containsExactly(told.get(order));
        }
    }

    private Stream<String> payments() {
        return Stream.of(
                        Point.INSIDE_CHARGE_BEFORE_THE_REQUEST,
                        SLOW_BANK,
                        Point.INSIDE_CHARGE_AFTER_THE_DEBIT,
                        Point.BEFORE_THE_ANSWER)
                .map(point -> order("pay", point));
    }

    private String order(String kind, Point point) {
        return kind + ":" + point + ":" + run;
    }

    private void crash(String storeUrl, Stream<String> victims) {
        List<String> names = victims.toList();
        orders.addAll(names);
        String[] arguments =
                Stream.concat(Stream.of(storeUrl, run, bankUrl), names.stream()).toArray(String[]::new);
        try (Child shop = ChildJvm.of(Shop.class).start(arguments)) {
            shop.awaitLine("Every order is at its point");
            shop.kill();
        }
    }

    /** Nothing here but clients that retry, and Semel's own sweep. */
    private void recover(String storeUrl) {
        // The first question about these finds nothing, and comes within the settle delay.
        try (Shop shop = new Shop(storeUrl, run, bank, NEVER, NEVER, NEVER)) {
            orders.stream().filter(order -> order.contains(SLOW_BANK.name())).forEach(order -> retry(shop, order));
        }
        try (Shop shop = new Shop(storeUrl, run, bank, NEVER, Duration.ofMillis(200), Duration.ofMillis(100))) {
            Call unattended = Call.of(order("pay", Point.INSIDE_CHARGE_AFTER_THE_DEBIT));
            await().atMost(TIMEOUT).until(() -> shop.pay.status(unattended).state() == State.COMPLETED);
            orders.forEach(order -> retry(shop, order));
        }
    }

    private void retry(Shop shop, String order) {
        Outcome<String> outcome = await(order)
                .atMost(TIMEOUT)
                .pollDelay(Duration.ZERO)
                .until(() -> shop.retry(order), Outcome.Completed.class::isInstance);
        told.put(order, ((Outcome.Completed<String>) outcome).value());
    }
}
