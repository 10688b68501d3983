package dev.semel.testkit.internal.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Doubt;
import dev.semel.Operation;
import dev.semel.Resolution;
import dev.semel.ResultUnavailableException;
import dev.semel.State;
import dev.semel.StoreUnavailableException;
import dev.semel.testkit.FaultyStore.Fault;
import dev.semel.testkit.FaultyStore.Request;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Leased calls when requests to the store are lost, repeated or late, and when owners are slow. */
public abstract class OutageRules extends EngineGroup {

    @Test
    void nothingRunsWithoutTheStore() {
        TestNode node = node();
        Operation<String> pay = node.pay().build();
        node.link().disconnect();

        assertThatThrownBy(() -> pay.run(call, charge())).isInstanceOf(StoreUnavailableException.class);

        node.link().restore();
        assertThat(pay.tryRun(call, charge())).isEqualTo(ran("receipt 1"));
    }

    @Test
    void anOwnerRecognisesItsOwnResentClaimAndCompletion() {
        TestNode node = node();
        Operation<String> pay = node.pay().build();
        node.link().failNext(Request.CLAIM, Fault.RESEND);
        node.link().failNext(Request.COMPLETE, Fault.RESEND);

        assertThat(pay.tryRun(call, charge())).isEqualTo(ran("receipt 1"));

        assertThat(pay.tryRun(call, charge())).isEqualTo(replayed("receipt 1"));
        assertThat(node.semel().conflicts()).isZero();
    }

    @Test
    void aClaimWhoseReplyIsLostIsReleased() {
        TestNode node = node();
        Operation<String> pay = node.pay().build();
        node.link().failNext(Request.CLAIM, Fault.LOSE_REPLY);

        assertThatThrownBy(() -> pay.run(call, charge())).isInstanceOf(StoreUnavailableException.class);

        awaitState(pay, State.ABSENT);
        assertThat(pay.tryRun(call, charge())).isEqualTo(ran("receipt 1"));
    }

    @Test
    void aClaimThatArrivesAfterItsCallerWasRefusedIsReleased() {
        TestNode node = node();
        Operation<String> pay = node.pay().build();
        node.link().failNext(Request.CLAIM, Fault.ARRIVE_LATE);
        assertThatThrownBy(() -> pay.run(call, charge())).isInstanceOf(StoreUnavailableException.class);
        eventually(() -> node.link().count(Request.READ) >= 2);

        node.link().restore();

        eventually(() -> node.link().count(Request.REMOVE) > 0);
        awaitState(pay, State.ABSENT);
        assertThat(runs).hasValue(0);
    }

    @Test
    void aRerunWhoseTakeoverIsNotAnsweredReturnsToDoubt() {
        TestNode node = node();
        Operation<String> pay = node.pay().whenInDoubt(Doubt.rerun()).build();
        timeOut(pay);
        node.link().failNext(Request.UPDATE, Fault.LOSE_REPLY);

        assertThatThrownBy(() -> pay.run(call, charge())).isInstanceOf(StoreUnavailableException.class);

        awaitState(pay, State.IN_DOUBT);
        assertThat(runs).hasValue(1);
    }

    @Test
    void aResultIsHandedOutOnlyOnceItsRecordIsStored() {
        TestNode node = node();
        Operation<String> pay = node.pay().build();
        node.link().failNext(Request.COMPLETE, Fault.STALL);
        Running running = start(pay);

        running.work().complete("done");
        eventually(() -> node.link().count(Request.COMPLETE) == 1);

        assertThat(pay.status(call).state()).isEqualTo(State.RUNNING);
        assertThat(running.outcome().toCompletableFuture()).isNotDone();
        node.link().restore();
        assertThat(get(running.outcome())).isEqualTo(ran("done"));
    }

    @Test
    void aCompletionIsRetriedThroughRefusalsAndLostMessages() {
        TestNode node = node();
        Operation<String> pay = node.pay().build();
        List.of(Fault.REFUSE, Fault.LOSE_REQUEST, Fault.LOSE_REPLY)
                .forEach(fault -> node.link().failNext(Request.COMPLETE, fault));

        assertThat(pay.tryRun(call, charge())).isEqualTo(ran("receipt 1"));

        assertThat(pay.tryRun(call, charge())).isEqualTo(replayed("receipt 1"));
        assertThat(node.semel().conflicts()).isZero();
    }

    @Test
    void aResultThatCannotBeStoredReachesItsCallerAndNeverFreesTheKey() {
        TestNode node = node();
        Codec<String> broken = Codec.of(
                value -> {
                    throw new IOException("no serializer");
                },
                bytes -> "");
        List<Operation<String>> operations = List.of(
                node.pay().build(),
                node.semel()
                        .operation("large", Codec.string())
                        .maxResultBytes(3)
                        .build(),
                node.semel().operation("broken", broken).build());
        node.link().failNext(Request.COMPLETE, Fault.NO_ROOM);

        for (Operation<String> operation : operations) {
            assertThat(operation.run(call, charge())).startsWith("receipt");
            assertThatThrownBy(() -> operation.run(call, charge())).isInstanceOf(ResultUnavailableException.class);
        }
        assertThat(runs).hasValue(3);
    }

    @Test
    void aSlowOwnerSettlesItsOwnDoubtWithTheTruth() {
        TestNode owner = node();
        Operation<String> other = node().pay()
                .whenInDoubt(Doubt.ask(inquiry -> Resolution.unknown()))
                .build();
        Running slow = startAndFreeze(owner, other);
        other.tryRun(call, charge());

        owner.link().restore();
        slow.returns("the truth");

        assertThat(other.tryRun(call, charge())).isEqualTo(replayed("the truth"));
        assertThat(owner.semel().conflicts()).isZero();
    }

    @Test
    void aSupersededOwnerCannotCompleteAndIsCountedAsAConflict() {
        TestNode owner = node();
        Operation<String> other = node().pay().whenInDoubt(Doubt.rerun()).build();
        Running slow = startAndFreeze(owner, other);
        Running rerun = start(other);

        owner.link().restore();
        assertThat(slow.returns("too late")).isEqualTo(ran("too late"));

        assertThat(owner.semel().conflicts()).isOne();
        assertThat(other.status(call).state()).isEqualTo(State.RUNNING);
        rerun.returns("the rerun");
        assertThat(other.status(call).result()).contains("the rerun");
    }

    @Test
    void aSupersededOwnerThatFailsInDoubtIsCountedAsAConflictToo() {
        TestNode owner = node();
        Operation<String> other = node().pay().whenInDoubt(Doubt.rerun()).build();
        Running slow = startAndFreeze(owner, other);
        eventually(() -> !slow.attempt().holdsLease());
        other.run(call, attempt -> "lease held: " + attempt.holdsLease());

        owner.link().restore();
        slow.fails(new IOException("timed out"));

        assertThat(owner.semel().conflicts()).isOne();
        assertThat(other.status(call).result()).contains("lease held: true");
    }

    @Test
    void aSupersededOwnerCannotRelease() {
        TestNode owner = node();
        Operation<String> other = node().pay().whenInDoubt(Doubt.rerun()).build();
        Running slow = startAndFreeze(owner, other);
        Running rerun = start(other);

        owner.link().restore();
        slow.attempt().nothingHappened();
        slow.fails(new IOException());

        assertThat(other.status(Call.of(call.key())).state()).isEqualTo(State.RUNNING);
        assertThat(rerun.returns("the rerun")).isEqualTo(ran("the rerun"));
    }

    @Test
    void aReleaseThatArrivesLateLeavesTheNextOwnersRecordAlone() {
        TestNode node = node();
        Operation<String> pay = node.pay().harmless(IOException.class).build();
        node.link().failNext(Request.REMOVE, Fault.ARRIVE_LATE);
        timeOut(pay);
        Running next = start(pay);

        node.link().restore();

        next.returns("the next");
        assertThat(pay.status(call).result()).contains("the next");
    }
}
