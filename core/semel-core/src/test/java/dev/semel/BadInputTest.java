package dev.semel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.store.MemoryStore;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

class BadInputTest {
    private final MemoryStore store = MemoryStore.create();
    private final Semel semel = Semel.builder(store).build();
    private final Operation<String> pay = semel.operation("pay", Codec.string()).build();
    private final Step.Outside<String> charge = Step.outside("charge", Codec.string());

    @AfterEach
    void close() {
        semel.close();
    }

    @ParameterizedTest
    @NullSource
    @ValueSource(strings = {"", " ", "\t\r\n", "\u00a0\u2003", "half \ud800"})
    void aMissingBlankOrMalformedKeyOrCallerIsRefused(String text) {
        assertThatIllegalArgumentException().isThrownBy(() -> Call.of(text)).withMessageContaining("idempotency key");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Call.of("k").caller(text))
                .withMessageContaining("caller");
    }

    @Test
    void aKeyIsMeasuredInBytesAndNeverCut() {
        assertThat(Call.of("張".repeat(85)).key()).hasSize(85);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Call.of("張".repeat(85) + "x"))
                .withMessageContaining("256 bytes");
    }

    @Test
    void theLongestOfEverythingFitsInARecord() {
        String name = "n".repeat(100);
        Step.Outside<String> step = Step.outside(name, Codec.string());
        try (Semel longest = Semel.builder(store).namespace(name).build()) {
            Call call = Call.of("k".repeat(255)).credential(new byte[1]).reference("張".repeat(200));
            longest.stepped(name, Codec.string())
                    .steps(step)
                    .build()
                    .tryRun(
                            call,
                            steps -> steps.run(step, attempt -> {
                                attempt.markInDoubt("張".repeat(5_000));
                                throw new IOException();
                            }));
        }

        StoredRecord stored = store.listUnfinished(null, 1)
                .toCompletableFuture()
                .join()
                .items()
                .get(0);
        assertThat(stored.header().length).isLessThan(Write.MAX_HEADER_BYTES);
        assertThat(semel.records().list(State.IN_DOUBT, null, 1).items().get(0).cause())
                .contains("張".repeat(200));
    }

    @Test
    void aSettingOutOfRangeIsRefusedWithItsRange() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Semel.builder(store).lease(Duration.ofMillis(99)))
                .withMessage("The lease must be from 100ms to 24h, not 99ms");
        assertThatIllegalArgumentException()
                .isThrownBy(
                        () -> semel.operation("pay", Codec.string()).retention(Duration.ofSeconds(Long.MAX_VALUE, 1)))
                .withMessageStartingWith("The retention must be from 1ms to 36500d");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Call.of("k").reference("r".repeat(201)))
                .withMessageContaining("0 to 200");
    }

    @Test
    void aKeyStaysTextInAnErrorMessage() {
        Call call = Call.of("a\n\033[2J\"\u202e");
        pay.run(call, attempt -> "done");

        assertThatThrownBy(() -> pay.run(call.payload("other"), attempt -> "again"))
                .hasMessageContaining("\"a\\u000a\\u001b[2J\\\"\\u202e\"");
    }

    @Test
    void aNameIsEitherSteppedOrNotAndTransactionsNeedASqlStore() {
        assertThatIllegalStateException()
                .isThrownBy(semel.stepped("pay", Codec.string()).steps(charge)::build)
                .withMessageContaining("with steps and without");
        assertThatIllegalStateException()
                .isThrownBy(semel.transactional("order", Codec.string())::build)
                .withMessageContaining("needs a SQL store");
        assertThatIllegalStateException()
                .isThrownBy(
                        semel.stepped("checkout", Codec.string()).steps(Step.database("reserve", Codec.none()))::build)
                .withMessageContaining("needs a SQL store");
    }

    @Test
    void aStepThatIsUndeclaredRepeatedNestedOrOnAnotherThreadIsRefused() {
        Step.Outside<String> other = Step.outside("other", Codec.string());
        SteppedOperation<String> checkout =
                semel.stepped("checkout", Codec.string()).steps(charge, other).build();

        String result = checkout.run(Call.of("k"), steps -> {
            assertThatIllegalStateException()
                    .isThrownBy(() -> steps.run(Step.outside("stray", Codec.string()), attempt -> ""))
                    .withMessageContaining("steps(...)");
            assertThatThrownBy(CompletableFuture.runAsync(() -> steps.run(other, attempt -> ""))::join)
                    .hasMessageContaining("another thread");
            String charged = steps.run(charge, attempt -> {
                assertThatIllegalStateException().isThrownBy(() -> steps.run(other, inner -> ""));
                return "charged";
            });
            assertThatIllegalStateException()
                    .isThrownBy(() -> steps.run(charge, attempt -> ""))
                    .withMessageContaining("twice");
            return charged;
        });

        assertThat(result).isEqualTo("charged");
    }

    @Test
    void aResolutionIsRefusedForAnotherOperationsRecordOrWithNothingToStore() {
        pay.tryRun(Call.of("k"), attempt -> {
            throw new IOException();
        });
        String id = pay.inDoubt(null, 10).items().get(0).id();
        Operation<String> refund = semel.operation("refund", Codec.string()).build();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> refund.resolve(id, Resolution.happened("x"), "a test"))
                .withMessageContaining("belongs to operation \"pay\"");
        assertThatIllegalArgumentException().isThrownBy(() -> pay.resolve(id, Resolution.unknown(), "a test"));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> pay.resolve(id, Resolution.rejected(new IOException()), "a test"))
                .withMessageContaining("not declared");

        assertThat(semel.records().find(id).orElseThrow().state()).isEqualTo(State.IN_DOUBT);
    }

    @Test
    void aRecordFromALaterVersionIsRefusedAndLeftAlone() {
        Call call = Call.of("k");
        pay.tryRun(call, attempt -> {
            throw new IOException();
        });
        StoredRecord stored = store.listUnfinished(null, 1)
                .toCompletableFuture()
                .join()
                .items()
                .get(0);
        store.replace(stored.stamp(), new Write(stored.id(), 7, false, null, new byte[] {3}, new byte[0]));

        assertThatThrownBy(() -> pay.whenInDoubt(Doubt.rerun()).run(call, attempt -> "again"))
                .isInstanceOf(StoreUnavailableException.class)
                .hasMessageContaining("Upgrade Semel");

        assertThat(store.read(stored.id())
                        .toCompletableFuture()
                        .join()
                        .orElseThrow()
                        .stamp())
                .isEqualTo(7);
    }
}
