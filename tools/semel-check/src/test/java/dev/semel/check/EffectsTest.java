package dev.semel.check;

import static dev.semel.check.Reports.assertThose;
import static dev.semel.check.Reports.finding;
import static dev.semel.check.Reports.words;
import static dev.semel.check.Server.reply;
import static dev.semel.check.Verdict.FAILED;
import static dev.semel.check.Verdict.INCONCLUSIVE;
import static dev.semel.check.Verdict.PASSED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.check.Payments.Fault;
import dev.semel.check.Server.Call;
import dev.semel.check.internal.checks.EffectCount;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A count that misleads must neither pass a broken service nor fail a sound one. */
class EffectsTest {
    private static Payments silent(Fault fault) throws IOException {
        Payments payments = new Payments(fault);
        payments.receipt = (call, n) -> "OK";
        return payments;
    }

    private static String array(int length) {
        return reply(200, Collections.nCopies(length, "{}").toString());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            7                                    | 7
            "7"                                  | 7
            [1,[2,3],{"a":4}]                    | 3
            {"charges":7}                        | 7
            {"count":2,"total":70,"data":[1,2]}  | 70
            {"page":1,"count":7}                 | 7
            {"page":1,"data":[1,2]}              | 2
            {"data":[1],"meta":{"totalCount":9}} | 9
            {"a":1,"b":2}                        |
            1.5                                  |
            7 apples                             |
            <html>                               |
            """)
    void aCountIsFoundInTheUsualShapes(String body, Long count) {
        assertThat(EffectCount.in(body + "\n").map(EffectCount::value)).isEqualTo(Optional.ofNullable(count));
    }

    @Test
    void oneEffectMayAddMoreThanOne() throws IOException {
        try (Payments payments = silent(Fault.NONE)) {
            payments.count = n -> array(40 + 2 * n);

            payments.check().build().run().assertPassed();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void aPageThatFillsUpPassesNothingThatItCouldNotSee(int room) throws IOException {
        try (Payments payments = silent(Fault.IGNORES_KEYS)) {
            payments.count = n -> array(Math.min(20, 20 - room + n));

            Report report = payments.check().build().run();

            assertThose(INCONCLUSIVE, report).contains("retry", "race", "hang-up", "changed-body", "effects");
            assertThose(FAILED, report).isEmpty();
        }
    }

    @Test
    void aCountThatMovesByItselfIsSetAside() throws IOException {
        try (Payments payments = new Payments(Fault.NONE)) {
            AtomicInteger others = new AtomicInteger();
            payments.count = n -> reply(200, String.valueOf(n + others.incrementAndGet()));

            Report report = payments.check().build().run();

            assertThose(FAILED, report).isEmpty();
            assertThose(PASSED, report).contains("retry", "race");
            assertThat(finding("effects", report).reason()).contains("moves by itself");
        }
    }

    @Test
    void otherTrafficThatStartsHalfWayIsNotBlamedOnTheService() throws IOException {
        try (Payments payments = silent(Fault.NONE)) {
            AtomicInteger others = new AtomicInteger();
            payments.count = n -> reply(200, String.valueOf(n + (n > 2 ? others.incrementAndGet() : 0)));

            Report report = payments.check().build().run();

            assertThose(FAILED, report).isEmpty();
            assertThose(INCONCLUSIVE, report).contains("race", "effects");
        }
    }

    @Test
    void aSurplusIsNotBlamedOnAServiceWhoseCountThenMovesWhileNothingIsSent() throws IOException {
        try (Server server = new Server(
                new Server.Handler() {
                    private int count;

                    @Override
                    public String answer(Call call) {
                        boolean readAfterTheStart = call.path().equals("/count") && ++count > 2;
                        return reply(200, readAfterTheStart ? String.valueOf(count) : "0");
                    }
                },
                true)) {
            Report report = IdempotencyCheck.builder(server.url("/"))
                    .effects(server.url("/count"))
                    .build()
                    .run();

            assertThose(INCONCLUSIVE, report).containsExactly("safe-methods", "effects");
        }
    }

    @ParameterizedTest
    @CsvSource({"NONE,", "LOOKS_THEN_INSERTS,race"})
    void aCountThatLagsIsWaitedFor(Fault fault, String failed) throws IOException {
        try (Payments payments = silent(fault)) {
            List<Integer> readings = new CopyOnWriteArrayList<>(List.of(0, 0));
            payments.count = n -> {
                readings.add(n);
                return reply(200, String.valueOf(readings.get(readings.size() - 3)));
            };

            Report report =
                    payments.check().effectsLag(Duration.ofMillis(500)).build().run();

            assertThose(FAILED, report).containsExactlyElementsOf(words(failed));
            assertThose(INCONCLUSIVE, report).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({"404,nothing,got 404", "200,<html>,neither a whole number"})
    void aCountThatCannotBeReadIsReported(int status, String body, String reason) throws IOException {
        try (Payments payments = silent(Fault.IGNORES_KEYS)) {
            payments.count = n -> reply(status, body);

            Report report = payments.check().build().run();

            assertThose(INCONCLUSIVE, report).contains("retry", "effects");
            assertThat(finding("effects", report).reason()).contains(reason);
        }
    }

    @Test
    void anotherOriginGetsItsOwnHeadersAndNoneOfTheRequests() throws IOException {
        try (Payments payments = new Payments(Fault.NONE);
                Server ledger = new Server(call -> reply(200, payments.charges.toString()))) {
            payments.check()
                    .header("X-Tenant", "acme")
                    .effects(ledger.url("/count"))
                    .effectsHeader("X-Ledger-Key", "open")
                    .build()
                    .run()
                    .assertPassed();

            assertThat(ledger.calls)
                    .allSatisfy(call -> assertThat(call.headers())
                            .containsOnlyKeys(
                                    "host", "user-agent", "accept", "connection", "cache-control", "x-ledger-key"));
        }
    }

    @Test
    void aLateEffectThatShiftsTheNextOneIsNotBlamedOnTheService() throws IOException {
        try (Payments payments = silent(Fault.NONE)) {
            payments.count = n -> reply(200, String.valueOf(n == 3 || n == 4 ? n - 1 : n));

            Report report = payments.check().build().run();

            assertThose(FAILED, report).isEmpty();
            assertThat(finding("effects", report).reason()).contains("late");
        }
    }

    @Test
    void aCountThatGrowsOnlyWithAChangeShowsNoLostEffect() throws IOException {
        try (Payments payments = new Payments(Fault.NONE)) {
            Set<String> states = ConcurrentHashMap.newKeySet();
            payments.receipt = (call, n) -> {
                states.add(call.body());
                return "{\"revision\":" + n + "}";
            };
            payments.count = n -> reply(200, String.valueOf(states.size()));

            assertThose(FAILED, payments.check().build().run()).isEmpty();
        }
    }
}
