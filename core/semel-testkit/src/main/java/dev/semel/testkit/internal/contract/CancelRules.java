package dev.semel.testkit.internal.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.CredentialChangedException;
import dev.semel.KeyCancelledException;
import dev.semel.KeyReusedException;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Records;
import dev.semel.RefusedException;
import dev.semel.State;
import dev.semel.Step;
import dev.semel.SteppedOperation;
import dev.semel.StoreUnavailableException;
import dev.semel.testkit.FaultyStore.Fault;
import dev.semel.testkit.FaultyStore.Request;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

/** Cancelling a key under the leased guarantee. */
public abstract class CancelRules extends EngineGroup {
    private final Call key = Call.of(call.key());

    @Test
    void aLateRequestIsRefusedWhateverItsPayload() {
        TestNode node = node();
        Operation<String> pay = node.pay().build();
        Operation<String> other = node().pay().build();

        assertThat(pay.cancel(call).state()).isEqualTo(State.CANCELLED);
        assertThat(other.cancel(key).state()).isEqualTo(State.CANCELLED);

        for (Call late : List.of(call, key, key.payload("200 EUR"))) {
            assertThatThrownBy(() -> other.run(late, charge())).isInstanceOf(KeyCancelledException.class);
            assertThat(other.status(late).state()).isEqualTo(State.CANCELLED);
        }
        assertThat(runs).hasValue(0);
        assertThat(only((cursor, limit) -> node.semel().records().list(State.CANCELLED, cursor, limit))
                        .expiresAt())
                .isPresent();
    }

    @Test
    void workThatCameFirstIsReportedAndLeftAsItIs() {
        Operation<String> other = node().pay().build();
        Running running = start(node().pay().build());

        assertThat(other.cancel(key).state()).isEqualTo(State.RUNNING);
        assertThat(running.returns("receipt")).isEqualTo(ran("receipt"));

        assertThat(other.cancel(key).result()).contains("receipt");
        assertThatThrownBy(() -> other.cancel(key.payload("200 EUR"))).isInstanceOf(KeyReusedException.class);
        assertThat(other.tryRun(call, charge())).isEqualTo(replayed("receipt"));
    }

    @Test
    void aCancelIsBoundToItsCallerAndCredential() {
        Operation<String> pay = node().pay().build();
        Call alices = call.credential("alice".getBytes(UTF_8));
        pay.run(alices, charge());

        assertThatThrownBy(() -> pay.cancel(call.credential("bob".getBytes(UTF_8))))
                .isInstanceOf(CredentialChangedException.class);
        assertThatThrownBy(() -> pay.cancel(key)).isInstanceOf(CredentialChangedException.class);
        assertThat(pay.cancel(alices.caller("bob")).state()).isEqualTo(State.CANCELLED);
        assertThatThrownBy(() -> pay.run(call.caller("bob"), charge())).isInstanceOf(CredentialChangedException.class);

        assertThat(pay.cancel(alices).result()).contains("receipt 1");
    }

    @Test
    void doubtIsNotAbsenceButAKeyThatWasFreedCanBeCancelled() {
        TestNode node = node();
        Operation<String> pay = node.pay().build();
        timeOut(pay);
        assertThat(pay.cancel(key).state()).isEqualTo(State.IN_DOUBT);

        free(node, call);
        node.link().failNext(Request.COMPLETE, Fault.RESEND);

        assertThat(pay.cancel(key).state()).isEqualTo(State.CANCELLED);
        assertThatThrownBy(() -> pay.run(call, charge())).isInstanceOf(KeyCancelledException.class);
        assertThat(runs).hasValue(1);
    }

    @Test
    void aFinishedStepIsNotAbsenceEither() {
        Step.Outside<String> step = Step.outside("charge", Codec.string());
        SteppedOperation<String> checkout =
                node().semel().stepped("checkout", Codec.string()).steps(step).build();
        checkout.tryRun(call, steps -> {
            steps.run(step, charge());
            throw new IOException();
        });

        assertThat(checkout.cancel(key).state()).isEqualTo(State.INTERRUPTED);
        assertThat(checkout.run(call, steps -> steps.run(step, charge()))).isEqualTo("receipt 1");
    }

    @Test
    void aCancellationExpiresAsAResultDoes() {
        TestNode node = node();
        Operation<String> brief = node.pay().retention(Duration.ofMillis(20)).build();
        Operation<String> pay = node.pay().build();
        assertThat(brief.cancel(key).state()).isEqualTo(State.CANCELLED);
        awaitState(pay, State.ABSENT);
        assertThat(brief.tryRun(call, charge())).isEqualTo(ran("receipt 1"));
        awaitState(pay, State.ABSENT);

        assertThat(pay.cancel(key).state()).isEqualTo(State.CANCELLED);

        assertThatThrownBy(() -> pay.run(call, charge())).isInstanceOf(KeyCancelledException.class);
    }

    @Test
    void aCancelThatGotNoAnswerCanBeRepeated() {
        TestNode node = node();
        Operation<String> pay = node.pay().build();

        for (Fault fault : List.of(Fault.REFUSE, Fault.LOSE_REQUEST, Fault.LOSE_REPLY, Fault.ARRIVE_LATE)) {
            Call order = Call.of(fault.name());
            node.link().failNext(Request.CLAIM, fault);
            node.link().failNext(Request.CLAIM, Fault.RESEND);

            assertThatThrownBy(() -> pay.cancel(order)).isInstanceOf(StoreUnavailableException.class);
            assertThat(pay.cancel(order).state()).isEqualTo(State.CANCELLED);
            node.link().restore();

            assertThatThrownBy(() -> pay.run(order, charge())).isInstanceOf(KeyCancelledException.class);
        }
    }

    @Test
    void whicheverOfARequestAndItsCancelIsDelayedLoses() {
        TestNode slow = node();
        Operation<String> delayed = slow.pay().build();
        Operation<String> pay = node().pay().build();
        Call paid = Call.of("paid");
        slow.link().failAll(Request.CLAIM, Fault.STALL);
        var request = delayed.runAsync(
                call, attempt -> CompletableFuture.completedFuture("receipt " + runs.incrementAndGet()));
        var cancel = delayed.cancelAsync(paid, Runnable::run);
        eventually(() -> slow.link().count(Request.CLAIM) == 2);

        assertThat(pay.cancel(key).state()).isEqualTo(State.CANCELLED);
        pay.run(paid, charge());
        slow.link().restore();

        assertThat(get(request)).matches(CancelRules::isCancelled);
        assertThat(get(cancel).result()).contains("receipt 1");
        assertThat(runs).hasValue(1);
    }

    @Test
    void ofManyCancelsThatRaceTheirRequestsNoneIsBothCancelledAndCarriedOut() {
        TestNode node = node();
        List<Operation<String>> nodes = List.of(node.pay().build(), node().pay().build());
        Set<String> carriedOut = ConcurrentHashMap.newKeySet();
        Set<String> cancelled = ConcurrentHashMap.newKeySet();
        int keys = 16;
        // A freed key has a record, so its race is between replacements and not between claims.
        for (int i = 0; i < keys; i += 3) {
            nodes.get(0).tryRun(Call.of("order-" + i), chargeThen(new IOException()));
            free(node, Call.of("order-" + i));
        }

        List<Boolean> toldCancelled = race(2 * keys, (store, caller) -> {
            Operation<String> pay = nodes.get(caller % 2);
            Call order = Call.of("order-" + caller / 2);
            boolean cancels = (caller + caller / 2) % 2 == 0;
            boolean told = cancels
                    ? pay.cancel(order).state() == State.CANCELLED && cancelled.add(order.key())
                    : isCancelled(pay.tryRun(order, attempt -> "first: " + carriedOut.add(order.key())));
            return CompletableFuture.completedFuture(told);
        });

        for (int i = 0; i < keys; i++) {
            String order = "order-" + i;
            assertThat(carriedOut.contains(order)).as(order).isNotEqualTo(cancelled.contains(order));
            assertThat(toldCancelled.get(2 * i)).as(order).isEqualTo(toldCancelled.get(2 * i + 1));
        }
    }

    private static void free(TestNode node, Call inDoubt) {
        Records records = node.semel().records();
        records.forceNotHappened(records.find("pay", inDoubt).orElseThrow().id(), "a test");
    }

    private static boolean isCancelled(Outcome<String> outcome) {
        return outcome instanceof Outcome.Refused<String> refused
                && refused.reason() == RefusedException.Reason.KEY_CANCELLED;
    }
}
