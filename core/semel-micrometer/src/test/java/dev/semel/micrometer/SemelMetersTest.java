package dev.semel.micrometer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.DurableOperation;
import dev.semel.Operation;
import dev.semel.Semel;
import dev.semel.Step;
import dev.semel.store.MemoryStore;
import dev.semel.store.RecordId;
import dev.semel.store.Write;
import dev.semel.testkit.FaultyStore;
import dev.semel.testkit.FaultyStore.Fault;
import dev.semel.testkit.FaultyStore.Request;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SemelMetersTest {
    private static final Codec<String> TEXT = Codec.of(text -> text.getBytes(UTF_8), bytes -> new String(bytes, UTF_8));

    private final AtomicLong now = new AtomicLong(1_000_000);
    private final FaultyStore store = FaultyStore.around(
            MemoryStore.builder().clock(() -> Instant.ofEpochMilli(now.get())).build());
    private final MeterRegistry registry = new SimpleMeterRegistry();
    private final SemelMeters meters = SemelMeters.create(registry);
    private final Semel semel = Semel.builder(store)
            .listener(meters)
            .storeTimeout(Duration.ofMinutes(1))
            .sweepInterval(Duration.ofDays(1))
            .build();
    private final Operation<String> pay = semel.operation("pay", TEXT).build();

    @BeforeEach
    void watch() {
        meters.watch(semel);
    }

    @AfterEach
    void close() {
        store.restore();
        semel.close();
        store.close();
    }

    private void fallIntoDoubt(String key) {
        pay.tryRun(Call.of(key), attempt -> {
            throw new IllegalStateException("the bank hung up");
        });
    }

    private Map<String, Integer> moved(String counter, String tag) {
        return registry.get(counter).counters().stream()
                .filter(one -> one.count() > 0)
                .collect(Collectors.toMap(one -> one.getId().getTag(tag), one -> (int) one.count()));
    }

    private double gauge(String name) {
        return registry.get(name).gauge().value();
    }

    private void awaitGauge(String name, double value) {
        Awaitility.await().atMost(Duration.ofMinutes(1)).until(() -> Double.compare(gauge(name), value) == 0);
    }

    @Test
    void callsAreCountedByOutcomeAndNoTagHoldsAKeyOrACaller() {
        Call call = Call.of("secret-key").caller("secret-caller");
        pay.run(call.payload("50"), attempt -> "paid");
        pay.run(call.payload("50"), attempt -> "paid");
        pay.tryRun(call.payload("99"), attempt -> "paid");
        fallIntoDoubt("secret-doubt");
        fallIntoDoubt("secret-doubt");
        fallIntoDoubt("secret-doubt");
        store.failNext(Request.CLAIM, Fault.REFUSE);
        pay.tryRun(Call.of("secret-late"), attempt -> "paid");

        assertThat(moved("semel.calls", "outcome"))
                .isEqualTo(Map.of(
                        "completed",
                        1,
                        "replayed",
                        1,
                        "key-reused",
                        1,
                        "in-doubt",
                        1,
                        "held",
                        2,
                        "store-unavailable",
                        1));
        assertThat(registry.getMeters())
                .noneMatch(meter -> meter.getId().toString().contains("secret"));
        assertThat(registry.get("semel.store.latency")
                        .tag("request", "claim")
                        .timer()
                        .count())
                .isEqualTo(7);
        assertThat(registry.get("semel.store.latency")
                        .tag("request", "replace")
                        .timer()
                        .count())
                .isEqualTo(2);
        assertThat(moved("semel.store.failures", "request")).isEqualTo(Map.of("claim", 1));
    }

    @Test
    void operationsPastTheLimitShareOneTag() {
        for (int i = 0; i < 250; i++) {
            semel.operation("tenant-" + i, TEXT).build().run(Call.of("k"), attempt -> "done");
        }
        assertThat(moved("semel.calls", "operation")).hasSize(201).containsEntry("(other)", 50);
    }

    @Test
    void anOwnerThatEndsAfterAPersonOverruledItIsAConflict() {
        Counter conflicts = registry.get("semel.conflicts").counter();
        assertThat(conflicts.count()).isZero();
        pay.tryRun(Call.of("k"), attempt -> {
            now.addAndGet(60_000);
            semel.records()
                    .forceNotHappened(semel.records().survey().inDoubt().get(0).id(), "a test");
            return "paid";
        });
        assertThat(conflicts.count()).isEqualTo(1);
        assertThat(moved("semel.resolutions", "outcome")).isEqualTo(Map.of("not-happened", 1));
    }

    @Test
    void theGaugesFollowTheStoreAndReadNanWhileItIsDown() {
        fallIntoDoubt("old");
        now.addAndGet(90_500);
        fallIntoDoubt("new");
        awaitGauge("semel.in.doubt", 2);
        awaitGauge("semel.in.doubt.oldest.age", 90.5);
        awaitGauge("semel.in.doubt.capped", 0);

        store.disconnect();
        awaitGauge("semel.in.doubt", Double.NaN);
        assertThat(gauge("semel.in.doubt.oldest.age")).isNaN();
        store.restore();
        awaitGauge("semel.in.doubt", 2);
    }

    @Test
    void aSilentStoreIsAskedOnceBySurveyHoweverOftenTheGaugesAreRead() {
        store.failAll(Request.OTHER, Fault.STALL);
        for (int i = 0; i < 20; i++) {
            assertThat(gauge("semel.in.doubt")).isNaN();
            assertThat(gauge("semel.in.doubt.oldest.age")).isNaN();
            assertThat(gauge("semel.work.parked")).isNaN();
        }
        assertThat(store.count(Request.OTHER)).isEqualTo(2);
    }

    @Test
    void durableWorkIsCountedFromDueToParkedAndNoAcceptedOrCancelledCallAsFailed() {
        try (Semel node = Semel.builder(store)
                .listener(meters)
                .sweepInterval(Duration.ofMillis(20))
                .build()) {
            DurableOperation<String, String> ship = node.durable("ship", TEXT, TEXT)
                    .steps(Step.outside("send", TEXT))
                    .maxAttempts(1)
                    .waitFor(Duration.ZERO)
                    .build((parcel, steps) -> {
                        if (parcel.equals("broken")) {
                            throw new IllegalStateException("no label");
                        }
                        return "sent";
                    });
            ship.tryRun(Call.of("first"), "broken");
            ship.cancel(Call.of("late"));
            ship.tryRun(Call.of("late"), "tea");
            assertThat(moved("semel.calls", "outcome")).isEqualTo(Map.of("work-continues", 1, "key-cancelled", 1));

            ship.submit(Call.of("second"), "broken");
            ship.submit(Call.of("third"), "tea");
            awaitGauge("semel.work.parked", 2);
            Awaitility.await()
                    .atMost(Duration.ofMinutes(1))
                    .ignoreExceptions()
                    .until(() -> moved("semel.work.attempts", "outcome").equals(Map.of("failed", 1, "completed", 1)));
            assertThat(registry.get("semel.work.parkings").counter().count()).isEqualTo(2);
        }
        now.addAndGet(10_000);
        semel.records()
                .undo(
                        semel.records()
                                .find("ship", Call.of("first"))
                                .orElseThrow()
                                .id(),
                        "a test");
        now.addAndGet(5_000);

        awaitGauge("semel.work.due.oldest.age", 5);
        assertThat(gauge("semel.work.due")).isEqualTo(1);
        assertThat(gauge("semel.work.parked")).isEqualTo(1);
        assertThat(gauge("semel.work.undoing")).isEqualTo(1);
        assertThat(gauge("semel.work.undoing.oldest.age")).isEqualTo(15);
        assertThat(registry.get("semel.work.capped").gauges()).hasSize(3).allMatch(capped -> capped.value() == 0);
    }

    @Test
    void workThatCannotBeCountedDoesNotReadAsZero() {
        byte[] newerHeader = {99};
        store.claim(new Write(RecordId.of(new byte[17]), 1, false, Duration.ofSeconds(1), newerHeader, new byte[0]));

        Awaitility.await()
                .atMost(Duration.ofMinutes(1))
                .until(() -> registry.get("semel.work.capped")
                                .tag("count", "parked")
                                .gauge()
                                .value()
                        == 1);
        assertThat(gauge("semel.work.parked")).isNaN();
        assertThat(gauge("semel.work.due.oldest.age")).isNaN();
    }
}
