package dev.semel.internal.record;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.record.RecordData.Request;
import dev.semel.store.RecordId;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DurableStatesTest {
    private static final Duration LEASE = Duration.ofSeconds(30);
    private static final byte[] NONE = {};

    private final RecordData running = StateMachine.claim(
                    new Request("", "checkout", NONE, NONE, "", LEASE, RecordKind.DURABLE, 1, "", LEASE, LEASE, NONE),
                    7,
                    LEASE)
            .withPayload(Journal.startingWith(new DurableInput(new byte[100], "", Map.of(), List.of(), List.of(), NONE))
                    .write())
            .data();

    @Test
    void aRenewalDoesNotResendAnInputThatWasReadAgain() {
        Change.Put renewal = (Change.Put) StateMachine.renew(LEASE).apply(running);
        RecordId id = RecordId.of(new byte[RecordId.DIGEST_BYTES + 1]);

        assertThat(renewal.toWrite(id, running.payload().clone()).payload()).isNull();
    }

    /** A record that kept the flag would leave the range that operators list, and no node would take it up. */
    @Test
    void anOwnerThatWakesAfterItsWorkWasParkedUnparksIt() {
        RecordData parked = after(running, DurableStates.park("its lease ran out"));
        RecordData parkedInStep =
                after(after(running, StateMachine.beginStep("charge", LEASE)), DurableStates.park("its lease ran out"));

        assertThat(List.of(
                        after(parked, StateMachine.release("never started")),
                        after(parked, StateMachine.beginStep("charge", LEASE)),
                        after(parked, DurableStates.beginUndo(new byte[1], LEASE)),
                        after(parked, DurableStates.retryAfter("it failed", LEASE)),
                        after(parkedInStep, StateMachine.cancelStep("charge", LEASE))))
                .noneMatch(data -> data.progress().durable().parked());
    }

    @Test
    void parkedWorkGetsItsAttemptsAgainWhenItsDoubtIsResolved() {
        RecordData parkedInStep =
                after(after(running, StateMachine.beginStep("charge", LEASE)), DurableStates.park("its lease ran out"));

        assertThat(after(parkedInStep, StateMachine.didNotHappen()).progress().durable())
                .isEqualTo(Progress.Durable.NONE);
    }

    private static RecordData after(RecordData data, Transition transition) {
        return ((Change.Put) transition.apply(data)).data();
    }
}
