package dev.semel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DurableOperationTest extends DurableFixture {

    @Test
    void aRetryGetsTheResultAndAnotherInputIsRefused() {
        DurableOperation<String, String> checkout = checkout(define(semel));

        assertThat(checkout.run(CALL, "tea")).isEqualTo("tea charged");
        assertThat(checkout.tryRun(CALL, "tea")).isEqualTo(new Outcome.Completed<>("tea charged", true));
        assertThat(checkout.submit(CALL, "tea").result()).contains("tea charged");
        assertThatThrownBy(() -> checkout.run(CALL, "gold")).isInstanceOf(KeyReusedException.class);
        assertThatThrownBy(() -> checkout.submit(CALL, "gold")).isInstanceOf(KeyReusedException.class);
        assertEffects("reserve", "charge", "ship");
    }

    @Test
    void aFinishedStepIsStoredWhileTheBodyIsStillComputing() {
        DurableOperation<String, String> checkout = define(semel)
                .lease(Duration.ofHours(1))
                .steps(CHARGE)
                .build((cart, steps) -> {
                    String receipt = steps.run(CHARGE, effect("charge"));
                    await().until(() -> awaitState(State.RUNNING).finishedSteps() == 1);
                    return receipt;
                });

        assertThat(checkout.run(CALL, "tea")).isEqualTo("charged");
    }

    @Test
    void submittedWorkEndsWithoutItsCaller() {
        DurableOperation<String, String> checkout = checkout(define(semel));

        assertThat(checkout.submit(CALL, "tea").state()).isEqualTo(State.QUEUED);

        awaitState(State.COMPLETED);
        assertThat(checkout.status(CALL).result()).contains("tea charged");
        assertEffects("reserve", "charge", "ship");
    }

    @Test
    void aPausedNodeStopsBeforeItsNextStepAndGoesOnWhenResumed() {
        before.put("reserve", () -> {
            // The interrupt keeps the pause from waiting for this very attempt.
            Thread.currentThread().interrupt();
            semel.pauseDurableWork();
            before.clear();
            return Thread.interrupted();
        });
        checkout(define(semel)).submit(CALL, "tea");

        await().until(before::isEmpty);
        semel.pauseDurableWork();
        awaitState(State.QUEUED);
        assertEffects("reserve");

        semel.resumeDurableWork();
        awaitState(State.COMPLETED);
        assertEffects("reserve", "charge", "ship");
    }

    @Test
    void aStepThatACallbackSettledDuringTheAttemptIsUndoneInItsTurn() {
        DurableOperation<String, String> checkout = checkout(define(semel));
        before.put("reserve", () -> {
            checkout.settle(CALL, CHARGE, Resolution.happened("paid at the counter"));
            semel.records().undo(awaitState(State.RUNNING).id(), "an operator");
            return null;
        });

        assertThatThrownBy(() -> checkout.run(CALL, "tea")).isInstanceOf(UndoneException.class);
        assertEffects("reserve", "refund", "release");
    }

    @Test
    void theFirstCallerWaitsThroughAFailedAttempt() {
        before.put("reserve", () -> {
            before.clear();
            throw new Unreachable();
        });

        assertThat(checkout(define(semel)).run(CALL, "tea")).isEqualTo("tea charged");
        assertEffects("reserve", "charge", "ship");
    }

    @Test
    void workThatAlwaysFailsIsParkedUntilItIsResumed() {
        AtomicInteger tries = new AtomicInteger();
        before.put("charge", () -> {
            tries.incrementAndGet();
            throw new Unreachable();
        });

        assertThatThrownBy(() -> checkout(define(semel)).run(CALL, "tea"))
                .isInstanceOf(WorkContinuesException.class)
                .hasCauseInstanceOf(Unreachable.class);
        RecordInfo parked = awaitState(State.PARKED);
        assertThat(tries).hasValue(3);
        assertThat(semel.records().list(State.PARKED, null, 10).items())
                .extracting(RecordInfo::id)
                .containsExactly(parked.id());

        before.clear();
        semel.records().resume(parked.id(), "an operator");
        awaitState(State.COMPLETED);
        assertEffects("reserve", "charge", "ship");
    }

    @Test
    void aRejectionIsFinalOnlyAfterTheUndosHaveRunInReverse() {
        fails("ship", new Declined("no such address"));
        fails("release", new Unreachable());
        DurableOperation<String, String> checkout = checkout(define(semel));

        assertThatThrownBy(() -> checkout.run(CALL, "tea")).isInstanceOf(WorkContinuesException.class);
        RecordInfo parked = awaitState(State.PARKED);
        assertThat(parked.isUndoing()).isTrue();
        before.clear();
        semel.records().resume(parked.id(), "an operator");

        assertThatThrownBy(() -> checkout.run(CALL, "tea"))
                .isInstanceOf(Declined.class)
                .hasMessage("no such address");
        assertEffects("reserve", "charge", "refund", "release");
    }

    @Test
    void workNeverGoesForwardAgainOnceItsUndoHasBegun() {
        AtomicBoolean firstAttempt = new AtomicBoolean(true);
        before.put("release", () -> {
            before.clear();
            throw new Unreachable();
        });
        DurableOperation<String, String> checkout = define(semel)
                .steps(RESERVE, RELEASE, CHARGE)
                .build((cart, steps) -> {
                    steps.run(RESERVE, effect("reserve"));
                    steps.onUndo(RELEASE, effect("release"));
                    if (firstAttempt.getAndSet(false)) {
                        throw new Declined("closed just now");
                    }
                    return steps.run(CHARGE, effect("charge"));
                });

        assertThatThrownBy(() -> checkout.run(CALL, "tea"))
                .isInstanceOf(Declined.class)
                .hasMessage("closed just now");
        assertEffects("reserve", "release");
    }

    @Test
    void anUndoThatIsRejectedDoesNotCountAsDone() {
        fails("charge", new Declined("no funds"));
        fails("release", new Declined("no such order"));

        assertThatThrownBy(() -> checkout(define(semel)).run(CALL, "tea")).isInstanceOf(WorkContinuesException.class);
        assertThat(awaitState(State.PARKED).isUndoing()).isTrue();
    }

    @Test
    void anOperatorUndoesParkedWork() {
        fails("ship", new Unreachable());
        DurableOperation<String, String> checkout = checkout(define(semel));
        checkout.submit(CALL, "tea");
        String id = awaitState(State.PARKED).id();
        before.clear();

        semel.records().undo(id, "an operator");

        awaitState(State.UNDONE);
        assertThatThrownBy(() -> checkout.run(CALL, "tea")).isInstanceOf(UndoneException.class);
        assertEffects("reserve", "charge", "refund", "release");
    }

    @Test
    void anUndoThatIsAskedForDuringAStepUndoesThatStepAndStartsNoOther() {
        before.put("charge", () -> {
            semel.records().undo(awaitState(State.RUNNING).id(), "an operator");
            return null;
        });

        assertThatThrownBy(() -> checkout(define(semel)).run(CALL, "tea")).isInstanceOf(UndoneException.class);
        assertEffects("reserve", "charge", "refund", "release");
    }

    @Test
    void anUndoThatIsAskedForAfterTheLastStepKeepsTheResultFromTheCaller() {
        AtomicBoolean asked = new AtomicBoolean();
        DurableOperation<String, String> checkout = define(semel)
                .steps(CHARGE, REFUND)
                .build((cart, steps) -> {
                    steps.run(CHARGE, effect("charge"));
                    steps.onUndo(REFUND, effect("refund"));
                    if (!asked.getAndSet(true)) {
                        semel.records().undo(awaitState(State.RUNNING).id(), "an operator");
                    }
                    return cart;
                });

        assertThatThrownBy(() -> checkout.run(CALL, "tea")).isInstanceOf(UndoneException.class);
        assertEffects("charge", "refund");
    }

    @Test
    void nothingIsUndoneWhileAStepIsInDoubt() {
        fails("charge", new IllegalStateException("timed out"));
        DurableOperation<String, String> checkout = checkout(define(semel).waitFor(Duration.ofMillis(200)));
        checkout.submit(CALL, "tea");
        semel.records().undo(awaitState(State.IN_DOUBT).id(), "an operator");

        assertThatThrownBy(() -> checkout.run(CALL, "tea")).isInstanceOf(WorkContinuesException.class);
        assertEffects("reserve");

        checkout.resolve(awaitState(State.IN_DOUBT).id(), CHARGE, Resolution.happened("late"), "an operator");
        awaitState(State.UNDONE);
        assertEffects("reserve", "refund", "release");
    }

    @Test
    void aFirstStepThatDidNotHappenKeepsTheAcceptedWork() {
        fails("reserve", new IllegalStateException("timed out"));
        checkout(define(semel)).submit(CALL, "tea");
        String id = awaitState(State.IN_DOUBT).id();
        before.clear();

        semel.records().resolveNotHappened(id, "an operator");

        awaitState(State.COMPLETED);
        assertEffects("reserve", "charge", "ship");
    }

    @Test
    void aCallbackSettlesAStepInDoubtOnce() {
        fails("charge", new IllegalStateException("timed out"));
        DurableOperation<String, String> checkout = checkout(define(semel));
        checkout.submit(CALL, "tea");
        awaitState(State.IN_DOUBT);

        assertThat(checkout.settle(CALL, CHARGE, Resolution.happened("by webhook")))
                .isTrue();
        assertThat(checkout.settle(CALL, CHARGE, Resolution.happened("again"))).isFalse();

        assertThat(checkout.run(CALL, "tea")).isEqualTo("tea by webhook");
        assertEffects("reserve", "ship");
    }

    @Test
    void aCallbackWhileItsStepRunsIsWhatTheWorkGoesOnFrom() {
        DurableOperation<String, String> checkout = checkout(define(semel));
        before.put("charge", () -> checkout.settle(CALL, CHARGE, Resolution.happened("by webhook")));

        assertThat(checkout.run(CALL, "tea")).isEqualTo("tea by webhook");
        assertThat(semel.conflicts()).isZero();
        assertEffects("reserve", "charge", "ship");
    }

    /** A crash would otherwise leave a step in doubt that the body, given the callback's outcome, never comes to. */
    @Test
    void noStepIsRecordedAsBegunAfterAResultThatACallbackHasOverruled() {
        List<String> begun = new CopyOnWriteArrayList<>();
        DurableOperation<String, String> checkout = define(semel)
                .steps(CHARGE, SHIP)
                .build((cart, steps) -> {
                    steps.run(CHARGE, effect("charge"));
                    try {
                        return steps.run(SHIP, effect("ship"));
                    } finally {
                        begun.addAll(awaitState(State.RUNNING).pendingSteps());
                    }
                });
        before.put("charge", () -> checkout.settle(CALL, CHARGE, Resolution.rejected(new Declined("no funds"))));

        assertThatThrownBy(() -> checkout.run(CALL, "tea")).isInstanceOf(Declined.class);
        assertThat(begun).isEmpty();
        assertEffects("charge");
    }

    @Test
    void aCallbackThatRejectsTheLastStepWhileItRunsUndoesTheWork() {
        DurableOperation<String, String> checkout = checkout(define(semel));
        before.put("ship", () -> checkout.settle(CALL, SHIP, Resolution.rejected(new Declined("lost"))));

        assertThatThrownBy(() -> checkout.run(CALL, "tea")).isInstanceOf(Declined.class);
        await().until(() -> semel.conflicts() == 1);
        assertEffects("reserve", "charge", "ship", "refund", "release");
    }

    @Test
    void aCallbackWhileItsStepRunsLeavesNoDoubtWhenTheStepTimesOut() {
        DurableOperation<String, String> checkout = checkout(define(semel));
        before.put("charge", () -> {
            checkout.settle(CALL, CHARGE, Resolution.happened("by webhook"));
            throw new IllegalStateException("timed out");
        });

        assertThat(checkout.run(CALL, "tea")).isEqualTo("tea by webhook");
        assertEffects("reserve", "ship");
    }

    @Test
    void aCallbackBeforeItsStepKeepsTheStepFromRunning() {
        DurableOperation<String, String> checkout = checkout(define(semel));
        before.put("reserve", () -> checkout.settle(CALL, CHARGE, Resolution.happened("by webhook")));

        assertThat(checkout.run(CALL, "tea")).isEqualTo("tea by webhook");
        assertEffects("reserve", "ship");
    }

    @Test
    void aCallbackForAnUnknownCallIsRefused() {
        assertThatThrownBy(() -> checkout(define(semel)).settle(CALL, CHARGE, Resolution.happened("x")))
                .isInstanceOf(NotInDoubtException.class);
    }

    @Test
    void anInputThatCannotBeStoredIsRefusedBeforeAnythingRuns() {
        DurableOperation<String, String> checkout = checkout(define(semel).maxInputBytes(3));

        assertThatThrownBy(() -> checkout.run(CALL, "cake"))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("4 bytes");
        assertThatThrownBy(() -> checkout.submit(CALL, "\uD800"))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("cannot be encoded");
        assertThat(checkout.status(CALL).state()).isEqualTo(State.ABSENT);
    }

    @Test
    void theBackgroundRunsAsTheFirstCallerAndTenant() {
        ThreadLocal<String> user = new ThreadLocal<>();
        ThreadLocal<String> tenant = new ThreadLocal<>();
        Semel node = node(builder -> builder.callContext(
                CallContext.ofTenant(tenant::get, tenant::set).withCaller(user::get, user::set)));
        DurableOperation<String, String> checkout = define(node)
                .steps(CHARGE)
                .build((cart, steps) -> steps.run(
                        CHARGE, attempt -> String.join(" ", user.get(), tenant.get(), steps.caller(), steps.tenant())));
        user.set("alice");
        tenant.set("acme");

        checkout.submit(Call.of("order-1"), "tea");

        assertThat(checkout.run(Call.of("order-1"), "tea")).isEqualTo("alice acme alice acme");
    }

    @Test
    void anOperationWhoseWorkHangsLeavesThreadsForAnother() {
        CountDownLatch released = new CountDownLatch(1);
        DurableOperation<String, String> hanging = semel.durable("hanging", Codec.string(), Codec.string())
                .steps(SHIP)
                .build((cart, steps) -> {
                    released.await();
                    return cart;
                });
        DurableOperation<String, String> checkout = checkout(define(semel));
        try {
            IntStream.range(0, 3_000).forEach(i -> hanging.submit(Call.of("key-" + i), "x"));
            checkout.submit(CALL, "tea");

            awaitState(State.COMPLETED);
        } finally {
            released.countDown();
        }
        assertThat(hanging.run(Call.of("key-2999"), "x")).isEqualTo("x");
    }
}
