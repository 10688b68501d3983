package dev.semel.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Operation;
import dev.semel.RecordInfo;
import dev.semel.Semel;
import dev.semel.TooEarlyException;
import dev.semel.store.MemoryStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RecordAdminTest {
    private final Semel semel =
            Semel.builder(MemoryStore.create()).namespace("shop").build();
    private final Operation<String> pay = semel.operation("pay", Codec.string()).build();
    private final RecordAdmin admin = new RecordAdmin(semel.records());
    private RecordInfo doubt;

    @BeforeEach
    void storeOneResultAndOneDoubt() {
        pay.run(Call.of("done"), attempt -> "paid");
        pay.tryRun(Call.of("lost"), attempt -> {
            throw new IOException("reset");
        });
        doubt = semel.records().survey().inDoubt().get(0);
    }

    @AfterEach
    void close() {
        semel.close();
    }

    private List<String> keysOf(RecordFilter filter) {
        List<String> keys = new ArrayList<>();
        admin.forEachPage(filter, page -> page.forEach(record -> keys.add(record.key())));
        return keys;
    }

    @Test
    void aFilterSelectsByStateNamespaceAndKey() {
        assertThat(keysOf(RecordFilter.ALL)).containsExactly("lost", "done");
        assertThat(keysOf(RecordFilter.ALL.withGroup(RecordGroup.COMPLETED))).containsExactly("done");
        assertThat(keysOf(RecordFilter.ALL.withNamespace("shop").withKeys(List.of("lost"))))
                .containsExactly("lost");
        assertThat(keysOf(RecordFilter.ALL.withNamespace("bank"))).isEmpty();
        assertThat(admin.find(doubt.id(), RecordFilter.ALL)).isPresent();
        assertThat(admin.find(doubt.id(), RecordFilter.ALL.withNamespace("bank")))
                .isEmpty();
    }

    @Test
    void fieldsThatDoNotApplyAreLeftOut() {
        assertThat(String.join(" ", RecordFields.of(doubt).keySet()))
                .isEqualTo("id key state namespace operation downstreamKey createdAt inDoubtSince settlesAt cause");
        assertThat(RecordFields.of(doubt)).containsEntry("state", "in-doubt");
        assertThat(RecordFields.of(doubt).get("createdAt").toString())
                .matches("\\d{4}-\\d\\d-\\d\\dT[\\d:]{8}\\.\\d{3}Z");
    }

    @Test
    void notHappenedNeedsForceUntilTheSettleDelayHasPassed() {
        assertThatThrownBy(() -> admin.resolveNotHappened(doubt.id(), false, "Ada"))
                .isInstanceOf(TooEarlyException.class);

        admin.resolveNotHappened(doubt.id(), true, "Ada");

        assertThat(keysOf(RecordFilter.ALL)).containsExactly("done");
    }
}
