package dev.semel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Work that one version of an application began, and the next finishes. */
class DurableDeployTest extends DurableFixture {
    private static final Step.Outside<String> AUDIT = Step.outside("audit", Codec.string());
    private static final Step.Outside<String> RETRACT = Step.outside("retract", Codec.string());
    private static final Step.Outside<String> SAFE_CHARGE = CHARGE.whenInDoubt(Doubt.rerun());

    private final Semel old = node(builder -> builder);

    @Test
    void aStepThatIsAddedBeforeFinishedOnesRunsOnce() {
        String id = parkedBeforeShipping();
        withAudit(CHARGE);

        semel.records().resume(id, "an operator");

        awaitState(State.COMPLETED);
        assertEffects("reserve", "charge", "audit", "ship");
    }

    @Test
    void anUndoGetsPastAStepThatWasAdded() {
        String id = parkedBeforeShipping();
        semel.records().undo(id, "an operator");

        withAudit(CHARGE);

        awaitState(State.UNDONE);
        assertEffects("reserve", "charge", "audit", "refund", "release");
    }

    @Test
    void aStepInDoubtIsStillRerunAfterAStepThatWasAddedBeforeIt() {
        fails("charge", new IllegalStateException("timed out"));
        checkout(define(old)).submit(CALL, "tea");
        awaitState(State.IN_DOUBT);
        old.close();
        before.clear();

        assertThat(withAudit(SAFE_CHARGE).run(CALL, "tea")).isEqualTo("rerun");
        assertEffects("reserve", "audit", "charge", "ship");
    }

    @Test
    void workThatANewNodeAcceptedAndAnOldOneBeganStillGetsTheAddedStep() {
        Semel first = node(builder -> builder);
        fails("reserve", new Unreachable());
        withAudit(first, CHARGE).submit(CALL, "tea");
        String id = awaitState(State.PARKED).id();
        first.close();
        before.clear();
        fails("ship", new Unreachable());
        semel.records().resume(id, "an operator");
        checkout(define(old));
        id = awaitState(State.PARKED).id();
        old.close();
        before.clear();

        semel.records().resume(id, "an operator");

        assertThat(withAudit(CHARGE).run(CALL, "tea")).isEqualTo("charged");
        assertEffects("reserve", "charge", "audit", "ship");
    }

    @Test
    void anOldNodeDoesNotEndInARejectionWithoutTheUndoOfAnAddedStep() {
        fails("reserve", new Unreachable());
        queuedAfterFirstAudit();
        fails("reserve", new Declined("sold out"));

        assertThatThrownBy(() -> checkout(define(old)).run(CALL, "tea")).isInstanceOf(WorkContinuesException.class);

        old.close();
        semel.records().resume(awaitState(State.PARKED).id(), "an operator");
        assertThatThrownBy(() -> auditFirst(semel).run(CALL, "tea")).isInstanceOf(Declined.class);
        assertEffects("audit", "retract");
    }

    @Test
    void anOldNodeDoesNotGoOnAfterAnAddedStepWasRejected() {
        fails("audit", new Declined("fraud"));
        fails("after audit", new Unreachable());
        queuedAfterFirstAudit();

        assertThatThrownBy(() -> checkout(define(old)).run(CALL, "tea")).isInstanceOf(WorkContinuesException.class);

        assertEffects();
    }

    @Test
    void aRenamedStepDoesNotRunAgainUnderItsNewName() {
        String id = parkedBeforeShipping();
        Step.Outside<String> renamed = Step.outside("pay", Codec.string());
        semel.records().resume(id, "an operator");

        define(semel)
                .steps(RESERVE, renamed)
                .build((cart, steps) -> steps.run(RESERVE, effect("reserve")) + steps.run(renamed, effect("charge")));

        awaitState(State.PARKED);
        assertEffects("reserve", "charge");
    }

    @Test
    void aRetryIsRecognisedAfterTheInputHasGainedAField() {
        semel.records().resume(parkedBeforeShipping(), "an operator");
        fails("ship", new Unreachable());
        Codec<String> withField = Codec.of(
                cart -> Codec.string().encode(cart + ";gift=false"),
                bytes -> Codec.string().decode(bytes).replace(";gift=false", ""));
        DurableOperation<String, String> checkout =
                checkout(semel.durable("checkout", withField, Codec.string()).harmless(Unreachable.class));

        assertThat(checkout.submit(CALL, "tea").state()).isIn(State.QUEUED, State.RUNNING);
        assertThatThrownBy(() -> checkout.submit(CALL, "gold")).isInstanceOf(KeyReusedException.class);
    }

    @Test
    void aNodeThatCannotReadAnInputLeavesItToAnother() {
        semel.records().resume(parkedBeforeShipping(), "an operator");
        CompletableFuture<Void> tried = new CompletableFuture<>();
        checkout(semel.durable(
                        "checkout",
                        Codec.<String>of(Codec.string()::encode, bytes -> {
                            tried.complete(null);
                            throw new IllegalArgumentException("unknown field");
                        }),
                        Codec.string())
                .maxAttempts(1));
        tried.join();

        checkout(define(node(builder -> builder)));

        awaitState(State.COMPLETED);
    }

    @Test
    void anInputThatNoNodeReadsIsParked() {
        semel.records().resume(parkedBeforeShipping(), "an operator");

        checkout(semel.durable(
                        "checkout",
                        Codec.<String>of(Codec.string()::encode, bytes -> {
                            throw new IllegalArgumentException("unknown field");
                        }),
                        Codec.string())
                .backOff(Duration.ofMillis(1), Duration.ofMillis(50)));

        assertThat(awaitState(State.PARKED).cause().orElseThrow()).contains("input cannot be decoded");
    }

    @Test
    void aRetryFinishesWhatTheOperationBeganBeforeItWasDurable() {
        Call call = CALL.payload("tea");
        old.stepped("checkout", Codec.string()).steps(RESERVE).build().tryRun(call, steps -> {
            steps.run(RESERVE, effect("reserve"));
            throw new Unreachable();
        });

        assertThat(checkout(define(semel)).run(call, "tea")).isEqualTo("tea charged");
        assertEffects("reserve", "charge", "ship");
    }

    private String parkedBeforeShipping() {
        fails("ship", new Unreachable());
        checkout(define(old)).submit(CALL, "tea");
        String id = awaitState(State.PARKED).id();
        old.close();
        before.clear();
        return id;
    }

    /** Leaves work that a new node began queued, with that node gone. */
    private void queuedAfterFirstAudit() {
        Semel first = node(builder -> builder);
        auditFirst(first).submit(CALL, "tea");
        String id = awaitState(State.PARKED).id();
        first.close();
        before.clear();
        semel.records().resume(id, "an operator");
    }

    private DurableOperation<String, String> auditFirst(Semel node) {
        return define(node).steps(AUDIT, RETRACT, RESERVE).build((cart, steps) -> {
            try {
                steps.run(AUDIT, effect("audit"));
            } finally {
                before.getOrDefault("after audit", () -> null).call();
            }
            steps.onUndo(RETRACT, effect("retract"));
            return steps.run(RESERVE, effect("reserve"));
        });
    }

    private DurableOperation<String, String> withAudit(Step.Outside<String> charge) {
        return withAudit(semel, charge);
    }

    private DurableOperation<String, String> withAudit(Semel node, Step.Outside<String> charge) {
        return define(node).steps(RESERVE, RELEASE, AUDIT, charge, REFUND, SHIP).build((cart, steps) -> {
            steps.run(RESERVE, effect("reserve"));
            steps.onUndo(RELEASE, effect("release"));
            steps.run(AUDIT, effect("audit"));
            String receipt = steps.run(
                    charge, attempt -> effect("charge").run(attempt) != null && attempt.isRerun() ? "rerun" : "first");
            steps.onUndo(REFUND, effect("refund"));
            steps.run(SHIP, effect("ship"));
            return receipt;
        });
    }
}
