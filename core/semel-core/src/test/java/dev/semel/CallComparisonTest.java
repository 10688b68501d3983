package dev.semel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.semel.store.MemoryStore;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Which record a call matches across schemes, and which downstream key it gets. */
class CallComparisonTest {
    private final AtomicReference<Instant> now = new AtomicReference<>(Instant.parse("2030-01-01T00:00:00Z"));
    private final MemoryStore store = MemoryStore.builder().clock(now::get).build();
    private final Semel semel =
            Semel.builder(store).sweepInterval(Duration.ofMillis(20)).build();
    private final Operation<String> pay = semel.operation("pay", Codec.string()).build();

    @AfterEach
    void close() {
        semel.close();
    }

    @Test
    void aRetryIsComparedInTheSchemeOfItsRecord() {
        String first = downstreamKeyOf(firstScheme("tea"));

        assertThat(pay.tryRun(secondScheme("tea"), attempt -> "again")).isEqualTo(new Outcome.Completed<>(first, true));
        assertThat(pay.status(secondScheme("tea")).result()).contains(first);
        assertThatThrownBy(() -> downstreamKeyOf(secondScheme("coffee"))).isInstanceOf(KeyReusedException.class);
    }

    @Test
    void aNodeThatKnowsOnlyAnEarlierSchemeSaysTryAgain() {
        downstreamKeyOf(secondScheme("tea"));

        assertThat(pay.tryRun(firstScheme("tea"), attempt -> "again"))
                .isInstanceOfSatisfying(
                        Outcome.Refused.class,
                        refused -> assertThat(refused.exception())
                                .isInstanceOf(StoreUnavailableException.class)
                                .hasMessageContaining("Upgrade"));
    }

    @Test
    void aRerunAndAFreedKeyKeepTheDownstreamKeyOfAnEarlierScheme() {
        RecordInfo first = leaveInDoubt(pay, firstScheme("tea"));

        RecordInfo rerun = leaveInDoubt(pay.whenInDoubt(Doubt.rerun()), secondScheme("tea"));
        semel.records().forceNotHappened(rerun.id(), "a test");

        assertThat(rerun.id()).isNotEqualTo(first.id());
        assertThat(rerun.downstreamKey()).isEqualTo(first.downstreamKey());
        assertThat(downstreamKeyOf(secondScheme("tea"))).isEqualTo(first.downstreamKey());
    }

    @Test
    void anotherRequestUnderAFreedKeyGetsAnotherDownstreamKey() {
        RecordInfo first = leaveInDoubt(pay, firstScheme("tea"));
        semel.records().forceNotHappened(first.id(), "a test");

        assertThat(downstreamKeyOf(firstScheme("coffee"))).isNotEqualTo(first.downstreamKey());
    }

    @Test
    void twoUsersOfOneKeyAndPayloadNeverShareADownstreamKey() {
        String anns = downstreamKeyOf(firstScheme("tea").credential(new byte[] {1}));
        now.set(now.get().plus(Duration.ofDays(2)));

        assertThat(downstreamKeyOf(firstScheme("tea").credential(new byte[] {2})))
                .isNotEqualTo(anns);
    }

    @Test
    void whatAFreedKeyLeavesIsDeletedAfterTheRetention() {
        semel.records().forceNotHappened(leaveInDoubt(pay, firstScheme("tea")).id(), "a test");
        assertThat(unfinishedRecords()).isOne();
        assertThat(semel.records().survey().inDoubt()).isEmpty();

        now.set(now.get().plus(Duration.ofDays(1)));

        await().atMost(Duration.ofSeconds(30)).until(() -> unfinishedRecords() == 0);
    }

    private int unfinishedRecords() {
        return store.listUnfinished(null, 10)
                .toCompletableFuture()
                .join()
                .items()
                .size();
    }

    private String downstreamKeyOf(Call call) {
        return pay.run(call, Attempt::downstreamKey);
    }

    private RecordInfo leaveInDoubt(Operation<String> operation, Call call) {
        operation.tryRun(call, attempt -> {
            throw new IOException("timed out");
        });
        return semel.records().find("pay", call).orElseThrow();
    }

    private static Call firstScheme(String order) {
        return Call.of("k").payload(order);
    }

    private static Call secondScheme(String order) {
        return Call.of("k").payload("order of " + order).scheme(2, version -> firstScheme(order));
    }
}
