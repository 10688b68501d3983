package dev.semel.testkit.internal.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Codec;
import dev.semel.Doubt;
import dev.semel.InDoubtException;
import dev.semel.InProgressException;
import dev.semel.Outcome;
import dev.semel.RecordInfo;
import dev.semel.Resolution;
import dev.semel.ResultUnavailableException;
import dev.semel.State;
import dev.semel.Step;
import dev.semel.SteppedOperation;
import dev.semel.SteppedWork;
import dev.semel.Steps;
import dev.semel.SupersededException;
import dev.semel.Work;
import dev.semel.testkit.FaultyStore.Fault;
import dev.semel.testkit.FaultyStore.Request;
import java.io.IOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** Operations made of outside steps, which every store supports. */
public abstract class StepRules extends EngineGroup {
    private final List<String> effects = new CopyOnWriteArrayList<>();
    private final List<String> downstreamKeys = new CopyOnWriteArrayList<>();
    private final Step.Outside<String> reserve = Step.outside("reserve", Codec.string());
    private Step.Outside<String> charge = Step.outside("charge", Codec.string());

    @Test
    void aFailureAfterAFinishedStepKeepsThatStepPastTheRetention() {
        SteppedOperation<String> checkout =
                checkout(node()).retention(Duration.ofMillis(1)).build();
        IOException bug = new IOException();
        assertThat(checkout.tryRun(call, steps -> {
                    steps.run(reserve, effect("reserved"));
                    throw bug;
                }))
                .isEqualTo(new Outcome.Failed<>(bug, false));
        TestNode other = node();
        other.semel().records().purge();

        assertThat(checkout.status(call).state()).isEqualTo(State.INTERRUPTED);
        assertThat(checkout(other).build().tryRun(call, this::both)).isEqualTo(ran("reserved, charged"));

        assertThat(effects).containsExactly("reserved", "charged");
        assertThat(downstreamKeys).doesNotHaveDuplicates();
    }

    @Test
    void aFailureBeforeAnyStepFreesTheKey() {
        SteppedOperation<String> checkout = checkout(node()).build();

        checkout.tryRun(call, steps -> steps.run(reserve, chargeThen(new ConnectException())));

        assertThat(checkout.status(call).state()).isEqualTo(State.ABSENT);
    }

    @Test
    void anInterruptedOutsideStepIsInDoubtEvenIfTheWorkCatchesItsException() {
        SteppedOperation<String> checkout = checkout(node()).build();
        IOException timeout = new IOException();

        Outcome<String> outcome = checkout.tryRun(call, steps -> {
            assertThatThrownBy(() -> steps.run(charge, chargeThen(timeout))).isSameAs(timeout);
            assertThatThrownBy(() -> steps.run(charge, effect("again"))).isInstanceOf(IllegalStateException.class);
            return "all is well";
        });

        assertThat(outcome).isEqualTo(new Outcome.Failed<>(timeout, true));
        assertThatThrownBy(() -> checkout.run(call, this::both))
                .isInstanceOf(InDoubtException.class)
                .hasMessageContaining("at step \"charge\"");
        assertThat(effects).isEmpty();
    }

    @Test
    void aResolverSettlesItsOwnStepAndTheRetryGoesOnFromThere() {
        charge = charge.whenInDoubt(
                Doubt.ask(inquiry -> Resolution.happened("found " + downstreamKeys.indexOf(inquiry.downstreamKey()))));
        SteppedOperation<String> checkout = checkout(node()).build();
        checkout.tryRun(call, timingOutInCharge());

        assertThat(checkout.tryRun(call, this::both)).isEqualTo(ran("reserved, found 1"));

        assertThat(effects).containsExactly("reserved", "charged");
    }

    @Test
    void aStepThatDidNotHappenRunsAgainAndEarlierOnesDoNot() {
        SteppedOperation<String> checkout = checkout(node()).build();
        checkout.tryRun(call, timingOutInCharge());
        String id = idInDoubt(checkout);

        assertThatThrownBy(() -> checkout.resolve(id, reserve, Resolution.notHappened(), "a test"))
                .isInstanceOf(IllegalArgumentException.class);
        checkout.resolve(id, charge, Resolution.notHappened(), "a test");

        assertThat(checkout.tryRun(call, this::both)).isEqualTo(ran("reserved, charged"));
        assertThat(effects).containsExactly("reserved", "charged", "charged");
    }

    @Test
    void aRerunThatFailsOrNeverComesToItsStepLeavesItInDoubt() {
        charge = charge.whenInDoubt(Doubt.rerun());
        SteppedOperation<String> checkout = checkout(node()).build();
        checkout.tryRun(call, steps -> steps.run(charge, chargeThen(new IOException())));
        List<SteppedWork<String, Exception>> strays = List.of(
                steps -> "skipped it",
                steps -> steps.run(reserve, effect("another step")),
                steps -> steps.run(charge, chargeThen(new ConnectException())),
                steps -> {
                    throw new Declined("before the step");
                });

        for (SteppedWork<String, Exception> stray : strays) {
            assertThat(checkout.tryRun(call, stray))
                    .matches(outcome -> outcome instanceof Outcome.Failed<String> failed && failed.inDoubt());
            assertThat(checkout.status(call).state()).isEqualTo(State.IN_DOUBT);
        }

        assertThat(checkout.run(call, steps -> steps.run(charge, attempt -> "rerun " + attempt.isRerun())))
                .isEqualTo("rerun true");
        assertThat(effects).isEmpty();
    }

    @Test
    void aStepsRejectionIsRecordedSoThatAResumedCallTakesTheSamePath() {
        SteppedOperation<String> checkout = checkout(node()).build();
        checkout.tryRun(call, steps -> {
            assertThatThrownBy(() -> steps.run(charge, chargeThen(new Declined("no funds"))))
                    .isInstanceOf(Declined.class);
            throw new IOException();
        });

        assertThatThrownBy(() -> checkout.run(call, steps -> steps.run(charge, effect("charged"))))
                .isInstanceOf(Declined.class)
                .hasMessage("no funds");

        assertThat(checkout.status(call).state()).isEqualTo(State.COMPLETED);
        assertThat(effects).isEmpty();
    }

    @Test
    void aSupersededAttemptRunsNoFurtherStep() {
        TestNode slow = node();
        SteppedOperation<String> other = checkout(node()).build();

        Outcome<String> outcome = checkout(slow).lease(SHORT_LEASE).build().tryRun(call, steps -> {
            steps.run(reserve, effect("reserved"));
            slow.link().disconnect();
            eventually(() -> other.tryRun(call, this::both) instanceof Outcome.Completed);
            slow.link().restore();
            return steps.run(charge, effect("charged twice"));
        });

        assertThat(outcome)
                .matches(o ->
                        o instanceof Outcome.Failed<String> failed && failed.cause() instanceof InProgressException);
        assertThat(effects).containsExactly("reserved", "charged");
    }

    @Test
    void aStepThatRanAfterItsRecordWasResolvedFailsInDoubtAndIsAConflict() {
        TestNode slow = node();
        SteppedOperation<String> other = checkout(node()).build();

        Outcome<String> outcome = checkout(slow)
                .build()
                .tryRun(
                        call,
                        steps -> steps.run(charge, attempt -> {
                            get(attempt.markInDoubt("frozen"));
                            other.resolve(idInDoubt(other), charge, Resolution.notHappened(), "a test");
                            return "charged";
                        }));

        assertThat(outcome)
                .matches(o -> o instanceof Outcome.Failed<String> failed
                        && failed.inDoubt()
                        && failed.cause() instanceof SupersededException);
        assertThat(slow.semel().conflicts()).isOne();
    }

    @Test
    void afterAFailureThatLeftNoRecordOnlyTheSameStepMayRun() {
        String result = checkout(node()).build().run(call, steps -> {
            assertThatThrownBy(() -> steps.run(charge, chargeThen(new ConnectException())))
                    .isInstanceOf(ConnectException.class);
            assertThatThrownBy(() -> steps.run(reserve, effect("another bank"))).hasMessageContaining("rejects(");
            return steps.run(charge, effect("charged")) + ", " + steps.run(reserve, effect("reserved"));
        });

        assertThat(result).isEqualTo("charged, reserved");
        assertThat(effects).containsExactly("charged", "reserved");
    }

    @Test
    void aRetryThatSkipsAFinishedStepNeitherRunsAnotherNorCompletesUntilAPersonAbandonsIt() {
        TestNode node = node();
        SteppedOperation<String> checkout = checkout(node).build();
        checkout.tryRun(call, steps -> {
            throw new IOException(steps.run(charge, effect("charged")));
        });

        assertThatThrownBy(() -> checkout.run(call, steps -> steps.run(reserve, effect("another bank"))))
                .hasMessageContaining("same path");
        assertThatThrownBy(() -> checkout.run(call, steps -> "nothing to pay")).hasMessageContaining("same path");
        RecordInfo record = only((cursor, limit) -> node.semel().records().list(State.INTERRUPTED, cursor, limit));
        node.semel().records().abandon(record.id(), "a test");

        assertThatThrownBy(() -> checkout.run(call, this::both)).isInstanceOf(ResultUnavailableException.class);
        assertThatThrownBy(() -> node.semel().records().abandon(record.id(), "a test"))
                .isInstanceOf(IllegalStateException.class);
        assertThat(effects).containsExactly("charged");
    }

    @Test
    void lostAndResentWritesNeitherRepeatNorDropAStep() {
        TestNode node = node();
        SteppedOperation<String> checkout = checkout(node).build();
        List.of(Fault.LOSE_REPLY, Fault.RESEND, Fault.LOSE_REQUEST, Fault.REFUSE, Fault.LOSE_REPLY, Fault.RESEND)
                .forEach(fault -> node.link().failNext(Request.UPDATE, fault));
        checkout.tryRun(call, steps -> {
            throw new IOException(both(steps));
        });

        assertThat(checkout.tryRun(call, this::both)).isEqualTo(ran("reserved, charged"));

        assertThat(effects).containsExactly("reserved", "charged");
        assertThat(node.semel().conflicts()).isZero();
    }

    private SteppedOperation.Builder<String> checkout(TestNode node) {
        return node.semel()
                .stepped("checkout", Codec.string())
                .steps(reserve, charge)
                .settle(Duration.ZERO)
                .rejects(Declined.class, Declined::new)
                .harmless(ConnectException.class);
    }

    private String both(Steps steps) {
        return steps.run(reserve, effect("reserved")) + ", " + steps.run(charge, effect("charged"));
    }

    private SteppedWork<String, IOException> timingOutInCharge() {
        return steps -> steps.run(reserve, effect("reserved"))
                + steps.run(charge, attempt -> {
                    throw new IOException(effect("charged").run(attempt));
                });
    }

    private Work<String, RuntimeException> effect(String name) {
        return attempt -> {
            effects.add(name);
            downstreamKeys.add(attempt.downstreamKey());
            return name;
        };
    }

    private String idInDoubt(SteppedOperation<String> checkout) {
        return only(checkout::inDoubt).id();
    }
}
