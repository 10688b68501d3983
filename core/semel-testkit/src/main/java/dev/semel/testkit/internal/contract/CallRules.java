package dev.semel.testkit.internal.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.CredentialChangedException;
import dev.semel.InDoubtException;
import dev.semel.InProgressException;
import dev.semel.KeyReusedException;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.RefusedException;
import dev.semel.State;
import dev.semel.testkit.FaultyStore.Request;
import java.io.IOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Leased calls on a healthy store. */
public abstract class CallRules extends EngineGroup {

    @Test
    void aRetryOnAnotherNodeIsReplayedWithOneRequestAfterAFirstCallOfTwo() {
        TestNode first = node();
        TestNode second = node();

        assertThat(first.pay().build().tryRun(call, charge())).isEqualTo(ran("receipt 1"));
        assertThat(second.pay().build().tryRun(call, charge())).isEqualTo(replayed("receipt 1"));

        assertThat(requests(first)).isEqualTo(2);
        assertThat(requests(second)).isEqualTo(1);
    }

    @Test
    void oneOfManyRacingDuplicatesRuns() {
        List<Operation<String>> pay = List.of(node().pay().build(), node().pay().build());

        List<Outcome<String>> outcomes = race(
                16,
                (store, i) -> CompletableFuture.completedFuture(pay.get(i % 2).tryRun(call, charge())));

        assertThat(runs).hasValue(1);
        assertThat(outcomes).containsOnlyOnce(ran("receipt 1"));
        assertThat(outcomes)
                .filteredOn(outcome -> !(outcome instanceof Outcome.Completed))
                .allMatch(outcome -> outcome instanceof Outcome.Refused<String> refused
                        && refused.reason() == RefusedException.Reason.IN_PROGRESS);
    }

    @Test
    void waitingDuplicatesGetTheFirstResult() {
        Running first = start(node().pay().build());
        TestNode other = node();
        Operation<String> waiting = other.pay().waitFor(NEVER).build();
        List<CompletionStage<Outcome<String>>> waiters = IntStream.range(0, 20)
                .mapToObj(i ->
                        waiting.runAsync(call, attempt -> CompletableFuture.completedFuture(charge().run(attempt))))
                .toList();
        eventually(() -> other.link().count(Request.READ) >= 20);

        first.returns("the first");

        assertThat(waiters).allSatisfy(waiter -> assertThat(get(waiter)).isEqualTo(replayed("the first")));
        assertThat(runs).hasValue(1);
    }

    @Test
    void aWaiterRunsTheWorkOnceTheFirstCallIsReleased() {
        Running first = start(node().pay().harmless(ConnectException.class).build());
        TestNode other = node();
        CompletionStage<Outcome<String>> waiter =
                other.pay().waitFor(NEVER).build().runAsync(call, attempt -> CompletableFuture.completedFuture("mine"));
        eventually(() -> other.link().count(Request.READ) > 0);

        first.fails(new ConnectException());

        assertThat(get(waiter)).isEqualTo(ran("mine"));
    }

    @Test
    void aRefusedDuplicateAndAWaiterThatGivesUpLeaveTheOwnersRecordAlone() {
        Running first = start(node().pay().build());
        TestNode other = node();
        Operation<String> waiting = other.pay().waitFor(Duration.ofMillis(30)).build();

        assertThatThrownBy(() -> other.pay().build().run(call, charge())).isInstanceOf(InProgressException.class);
        assertThatThrownBy(() -> waiting.run(call, charge())).isInstanceOf(InProgressException.class);

        assertThat(waiting.status(call).state()).isEqualTo(State.RUNNING);
        first.returns("the first");
        assertThat(waiting.tryRun(call, charge())).isEqualTo(replayed("the first"));
    }

    @Test
    void anotherPayloadIsRefusedWhileRunningInDoubtAndCompleted() {
        Operation<String> pay = node().pay().build();
        Call other = call.payload("900 EUR");
        Running first = start(pay);

        assertThatThrownBy(() -> pay.run(other, charge())).isInstanceOf(KeyReusedException.class);
        get(first.attempt().markInDoubt("slow"));
        assertThatThrownBy(() -> pay.run(other, charge())).isInstanceOf(KeyReusedException.class);
        first.returns("done");
        assertThatThrownBy(() -> pay.run(other, charge())).isInstanceOf(KeyReusedException.class);
        assertThatThrownBy(() -> pay.status(other)).isInstanceOf(KeyReusedException.class);

        assertThat(runs).hasValue(1);
        assertThat(pay.status(Call.of(call.key())).result()).contains("done");
    }

    @Test
    void anotherCredentialNeitherRunsNorLearnsAnything() {
        Operation<String> pay = node().pay().build();
        pay.run(call.credential(new byte[] {1}), charge());

        for (Call other : List.of(
                call,
                call.credential(new byte[] {2}),
                call.credential(new byte[] {2}).payload("x"))) {
            assertThatThrownBy(() -> pay.run(other, charge())).isInstanceOf(CredentialChangedException.class);
            assertThat(pay.status(other).state()).isEqualTo(State.ABSENT);
        }
        assertThat(pay.tryRun(call.credential(new byte[] {1}), charge())).isEqualTo(replayed("receipt 1"));
    }

    @Test
    void namespacesOperationsCallersAndLookalikeKeysNeverShareARecord() {
        TestNode node = node();
        Operation<String> pay = node.pay().build();
        List<String> keys = lookalikeNames("k");

        keys.forEach(key -> pay.run(Call.of(key), charge()));
        pay.run(call, charge());
        pay.run(call.caller("a"), charge());
        pay.run(call.caller("b"), charge());
        node.semel().operation("paya", Codec.string()).build().run(call, charge());
        node(settings -> settings.namespace(newName())).pay().build().run(call, charge());

        assertThat(runs).hasValue(keys.size() + 5);
    }

    @Test
    void aRejectionIsStoredAndThrownAgain() {
        Declined declined = new Declined("no funds");
        Operation<String> pay =
                node().pay().rejects(Declined.class, Declined::new).build();

        assertThatThrownBy(() -> pay.run(call, chargeThen(declined))).isSameAs(declined);

        assertThatThrownBy(() -> pay.run(call, charge()))
                .isInstanceOf(Declined.class)
                .hasMessage("no funds");
        assertThat(pay.status(call).rejection()).containsInstanceOf(Declined.class);
        assertThat(runs).hasValue(1);
    }

    @Test
    void aHarmlessFailureOrNothingHappenedFreesTheKey() {
        Operation<String> pay = node().pay().harmless(ConnectException.class).build();

        assertThatThrownBy(() -> pay.run(call, chargeThen(new ConnectException())))
                .isInstanceOf(ConnectException.class);
        Running second = start(pay);
        second.attempt().nothingHappened();
        second.fails(new IOException());

        assertThat(pay.tryRun(call, charge())).isEqualTo(ran("receipt 3"));
    }

    @Test
    void aChargeFollowedByAnUndeclaredExceptionIsInDoubtAndTheRetryIsToldItsCause() {
        Operation<String> pay = node().pay().harmless(ConnectException.class).build();
        IllegalStateException failure = new IllegalStateException("card 4242");

        assertThat(pay.tryRun(call, chargeThen(failure))).isEqualTo(new Outcome.Failed<>(failure, true));

        assertThatThrownBy(() -> pay.run(call, charge()))
                .isInstanceOf(InDoubtException.class)
                .hasMessageContaining("java.lang.IllegalStateException")
                .hasMessageNotContaining("harmless")
                .hasMessageNotContaining("4242");
        assertThat(runs).hasValue(1);
    }

    @Test
    void aCompletedRecordExpiresAndOneInDoubtDoesNot() {
        Operation<String> pay = node().pay().retention(Duration.ofMillis(1)).build();
        Call completed = Call.of("completed");
        timeOut(pay);
        pay.run(completed, charge());

        eventually(() -> pay.status(completed).state() == State.ABSENT);

        assertThat(pay.tryRun(completed.payload("new"), charge())).isEqualTo(ran("receipt 3"));
        assertThat(pay.status(call).state()).isEqualTo(State.IN_DOUBT);
    }

    private static int requests(TestNode node) {
        return List.of(Request.values()).stream().mapToInt(node.link()::count).sum();
    }
}
