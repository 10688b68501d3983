package dev.semel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.store.MemoryStore;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A key whose request may be taking effect under another record is never cancelled, however it is freed. */
class ContinuesElsewhereTest {
    private static final Call CALL = Call.of("k");

    private final Semel semel = Semel.builder(MemoryStore.create())
            .sweepInterval(Duration.ofHours(1))
            .build();

    @AfterEach
    void close() {
        semel.close();
    }

    @Test
    void aRetryThatDidNotHappenSaysNothingAboutTheFirstAttempt() {
        Operation<String> pay = pay(Doubt.hold());
        pay.tryRun(CALL, ContinuesElsewhereTest::passOn);
        pay.tryRun(CALL, ContinuesElsewhereTest::timeOut);

        denyTheDoubt();

        assertThat(pay.cancel(CALL).state()).isEqualTo(State.RUNNING);
    }

    @Test
    void aResolverThatFindsNothingDoesNotMakeTheKeyCancellable() {
        Operation<String> pay = pay(Doubt.ask(inquiry -> Resolution.notHappened(), Duration.ZERO));
        pay.tryRun(CALL, ContinuesElsewhereTest::passOn);
        pay.tryRun(CALL, ContinuesElsewhereTest::timeOut);

        pay.tryRun(CALL, attempt -> {
            attempt.nothingHappened();
            return timeOut(attempt);
        });

        assertThat(pay.cancel(CALL).state()).isEqualTo(State.RUNNING);
    }

    @Test
    void aRerunThatPassesTheRequestOnIsRememberedThoughItStaysInDoubt() {
        Operation<String> pay = pay(Doubt.rerun());
        pay.tryRun(CALL, ContinuesElsewhereTest::timeOut);
        pay.tryRun(CALL, ContinuesElsewhereTest::passOn);

        denyTheDoubt();

        assertThat(pay.cancel(CALL).state()).isEqualTo(State.RUNNING);
    }

    @Test
    void aKeyThatWasNeverPassedOnIsCancelledOnceItIsFreed() {
        Operation<String> pay = pay(Doubt.hold());
        pay.tryRun(CALL, ContinuesElsewhereTest::timeOut);

        denyTheDoubt();

        assertThat(pay.cancel(CALL).state()).isEqualTo(State.CANCELLED);
    }

    private Operation<String> pay(Doubt<String> doubt) {
        return semel.operation("pay", Codec.string())
                .whenInDoubt(doubt)
                .settle(Duration.ZERO)
                .build();
    }

    private void denyTheDoubt() {
        semel.records()
                .resolveNotHappened(
                        semel.records().find("pay", CALL).orElseThrow().id(), "a test");
    }

    private static String passOn(Attempt attempt) throws IOException {
        attempt.continuesElsewhere();
        throw new IOException("The work goes on");
    }

    private static String timeOut(Attempt attempt) throws IOException {
        throw new IOException("Timed out");
    }
}
