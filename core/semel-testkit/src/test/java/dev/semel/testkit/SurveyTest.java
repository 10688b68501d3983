package dev.semel.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Operation;
import dev.semel.RecordInfo;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.Survey;
import dev.semel.store.MemoryStore;
import dev.semel.store.RecordId;
import dev.semel.store.Write;
import dev.semel.testkit.FaultyStore.Request;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** How the people who run a store find records in it, and what that costs the store. */
class SurveyTest {
    private static final Codec<String> TEXT =
            Codec.of(text -> text.getBytes(StandardCharsets.UTF_8), bytes -> new String(bytes, StandardCharsets.UTF_8));

    private final AtomicLong now = new AtomicLong(1_000_000);
    private final FaultyStore store = FaultyStore.around(
            MemoryStore.builder().clock(() -> Instant.ofEpochMilli(now.get())).build());
    private final Semel semel = semel("default");
    private final Operation<String> pay = semel.operation("pay", TEXT).build();
    private final CompletableFuture<String> never = new CompletableFuture<>();

    private Semel semel(String namespace) {
        return Semel.builder(store)
                .namespace(namespace)
                .lease(Duration.ofHours(1))
                .sweepInterval(Duration.ofDays(1))
                .build();
    }

    @AfterEach
    void close() {
        never.complete("late");
        semel.close();
        store.close();
    }

    private void startCalls(Operation<String> operation, String prefix, int count) {
        for (int i = 0; i < count; i++) {
            operation.runAsync(Call.of(prefix + i), attempt -> never, Operation.inline());
        }
    }

    private void letLeasesRunOut() {
        now.addAndGet(Duration.ofHours(1).toMillis());
    }

    private Survey surveyIn(int requests) {
        int before = store.count(Request.OTHER);
        Survey survey = semel.records().survey();
        assertThat(store.count(Request.OTHER) - before).as("pages read").isEqualTo(requests);
        return survey;
    }

    @Test
    void completedAndRunningRecordsCostASurveyNoFurtherPage() {
        for (int i = 0; i < 3_000; i++) {
            pay.run(Call.of("done-" + i), attempt -> "paid");
        }
        assertThat(surveyIn(1).oldestAge()).contains(Duration.ZERO);

        startCalls(pay, "old-", 1);
        now.addAndGet(7_000);
        startCalls(pay, "new-", 1);
        letLeasesRunOut();
        startCalls(pay, "running-", 3_000);

        Survey survey = surveyIn(1);
        assertThat(survey.inDoubt()).extracting(RecordInfo::key).containsExactly("old-0", "new-0");
        assertThat(survey.isComplete()).isTrue();
        assertThat(survey.oldestAge()).contains(Duration.ofSeconds(7));
    }

    @Test
    void aFloodOfDoubtsIsCutShortAndSaysSoEvenWhenItIsAnotherNamespaces() {
        startCalls(pay, "key-", 11_500);
        letLeasesRunOut();

        Survey survey = surveyIn(10);
        assertThat(survey.inDoubt()).hasSize(10_000);
        assertThat(survey.isComplete()).isFalse();

        try (Semel neighbour = semel("neighbour")) {
            Survey theirs = neighbour.records().survey();
            assertThat(theirs.inDoubt()).isEmpty();
            assertThat(theirs.isComplete()).isFalse();
            assertThat(theirs.oldestAge()).isEmpty();
        }
    }

    @Test
    void aRecordIsFoundAndInspectedByKeyAndCallerWithoutItsCredential() {
        Call call = Call.of("k").caller("ada");
        pay.run(call.payload("50").credential(new byte[] {1}), attempt -> "paid");

        assertThat(semel.records().find("pay", Call.of("k"))).isEmpty();
        assertThat(semel.records().find("refund", call)).isEmpty();
        String id = semel.records().find("pay", call).orElseThrow().id();
        assertThat(pay.inspect(id).result()).contains("paid");
        assertThat(pay.inspect(id + "x").state()).isEqualTo(State.ABSENT);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> semel.operation("refund", TEXT).build().inspect(id))
                .withMessageContaining("belongs to operation");
    }

    @Test
    void aRecordInANewerFormatIsNotTakenForNoDoubt() {
        byte[] newerHeader = {99};
        store.claim(new Write(RecordId.of(new byte[17]), 1, false, Duration.ofSeconds(1), newerHeader, new byte[0]));
        letLeasesRunOut();

        Survey survey = surveyIn(1);
        assertThat(survey.isComplete()).isFalse();
        assertThat(survey.oldestAge()).isEmpty();
    }
}
