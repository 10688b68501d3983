package dev.semel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.store.MemoryStore;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ResumingTest {
    @AutoClose
    private final Semel semel = Semel.builder(MemoryStore.create()).build();

    private final Operation<String> pay =
            semel.operation("pay", Codec.string()).whenInDoubt(Doubt.rerun()).build();
    private final Call anns = Call.of("key")
            .caller("ann")
            .tenant("acme")
            .credential(new byte[] {1})
            .payload("5");
    private final List<String> downstreamKeys = new ArrayList<>();
    private RecordInfo record;

    @BeforeEach
    void leaveACallInDoubt() {
        pay.tryRun(anns, attempt -> {
            downstreamKeys.add(attempt.downstreamKey());
            throw new IllegalStateException("no answer");
        });
        record = semel.records().find("pay", anns).orElseThrow();
    }

    @Test
    void finishesTheRecordsCallWithoutItsCallerOrCredential() {
        String sent = pay.run(Call.of("key").payload("5").resuming(record), Attempt::downstreamKey);

        assertThat(downstreamKeys).containsExactly(sent);
        assertThat(pay.run(anns, attempt -> "again")).isEqualTo(sent);
    }

    @Test
    void comparesThePayloadInTheRecordsScheme() {
        Call upgraded =
                Call.of("key").payload("five").scheme(2, first -> Call.of("key").payload("5"));

        assertThatThrownBy(() -> pay.run(Call.of("key").payload("6").resuming(record), attempt -> "paid"))
                .isInstanceOf(KeyReusedException.class);
        assertThat(pay.run(upgraded.resuming(record), attempt -> "paid")).isEqualTo("paid");
    }

    @Test
    void refusesAnotherKeyOrOperation() {
        Operation<String> refund = semel.operation("refund", Codec.string()).build();

        assertThatThrownBy(() -> Call.of("other").resuming(record)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> refund.run(anns.resuming(record), attempt -> "refunded"))
                .isInstanceOf(IllegalArgumentException.class);
    }
}
