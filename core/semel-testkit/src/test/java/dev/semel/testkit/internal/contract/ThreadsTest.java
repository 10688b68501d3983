package dev.semel.testkit.internal.contract;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Call;
import dev.semel.Doubt;
import dev.semel.Listener;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.RecordInfo;
import dev.semel.RefusedException.Reason;
import dev.semel.Resolution;
import dev.semel.State;
import dev.semel.StoreUnavailableException;
import dev.semel.store.MemoryStore;
import dev.semel.store.Store;
import dev.semel.testkit.FaultyStore.Fault;
import dev.semel.testkit.FaultyStore.Request;
import java.net.ConnectException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;

/** Users' code stays off the threads that renewals depend on, and nothing that it does pins a key or a slot. */
class ThreadsTest extends EngineGroup {
    private final Store store = MemoryStore.create();

    @Override
    Store storeOf(int node) {
        return store;
    }

    @Test
    void anExecutorThatRunsTasksOnTheSubmittingThreadDoesNotGetTheTimers() {
        Running first = start(node().pay().harmless(ConnectException.class).build());
        TestNode other = node();
        CompletionStage<Outcome<String>> waiter = other.pay()
                .waitFor(NEVER)
                .build()
                .runAsync(
                        call, attempt -> completedFuture(Thread.currentThread().getName()), Runnable::run);
        eventually(() -> other.link().count(Request.READ) > 0);

        first.fails(new ConnectException());

        assertThat(((Outcome.Completed<String>) get(waiter)).value()).startsWith("semel-worker");
    }

    @Test
    void anExecutorThatDropsTheWorkFreesTheKey() {
        Operation<String> pay = node(settings -> settings.storeTimeout(Duration.ofMillis(50)))
                .pay()
                .build();

        Outcome<String> outcome = get(pay.runAsync(call, attempt -> completedFuture("ran"), task -> {}));

        assertThat(((Outcome.Refused<String>) outcome).reason()).isEqualTo(Reason.OVERLOADED);
        assertThat(pay.status(call).state()).isEqualTo(State.ABSENT);
    }

    @Test
    void claimsThatWereLostDoNotCountAgainstNewCallsOnceTheStoreAnswers() {
        TestNode node = node(settings -> settings.maxInFlight(2));
        Operation<String> pay = node.pay().build();
        node.link().failAll(Request.CLAIM, Fault.LOSE_REQUEST);
        for (int i = 0; i < 5; i++) {
            Call lost = Call.of("lost " + i);
            assertThatThrownBy(() -> pay.run(lost, charge())).isInstanceOf(StoreUnavailableException.class);
        }

        node.link().restore();

        assertThat(pay.tryRun(call, charge())).isEqualTo(ran("receipt 1"));
    }

    @Test
    void aResolutionWhoseReplyIsLostIsStillAnnouncedAndNotOnTheTimer() {
        CompletableFuture<String> heardOn = new CompletableFuture<>();
        TestNode node = node(settings -> settings.listener(new Listener() {
            @Override
            public void resolved(RecordInfo record, Resolution.Kind kind, String source) {
                heardOn.complete(Thread.currentThread().getName());
            }
        }));
        Operation<String> pay = node.pay()
                .whenInDoubt(Doubt.ask(inquiry -> Resolution.notHappened(), Duration.ZERO))
                .build();
        timeOut(pay);
        node.link().failNext(Request.REMOVE, Fault.LOSE_REPLY);

        assertThat(pay.tryRun(call, charge())).isEqualTo(ran("receipt 2"));

        assertThat(heardOn.getNow("never")).startsWith("semel-background");
    }
}
