package dev.semel.testkit.internal.contract;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Doubt;
import dev.semel.HeldLock;
import dev.semel.InDoubtException;
import dev.semel.Listener;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.OverloadedException;
import dev.semel.RecordInfo;
import dev.semel.RefusedException.Reason;
import dev.semel.Resolution;
import dev.semel.ResultUnavailableException;
import dev.semel.State;
import dev.semel.Step;
import dev.semel.SteppedOperation;
import dev.semel.StoreUnavailableException;
import dev.semel.store.MemoryStore;
import dev.semel.store.Store;
import dev.semel.testkit.FaultyStore.Fault;
import dev.semel.testkit.FaultyStore.Request;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** What the engine does whatever the store. The store's clock is years from this node's, and moves only when told. */
class EngineTest extends EngineGroup {
    private static final Duration SHORT_TIMEOUT = Duration.ofMillis(100);

    private final AtomicReference<Instant> now = new AtomicReference<>(Instant.parse("2001-01-01T00:00:00Z"));
    private final Store store = MemoryStore.builder().clock(now::get).build();

    @Override
    Store storeOf(int node) {
        return store;
    }

    private void pass(Duration time) {
        now.updateAndGet(instant -> instant.plus(time));
    }

    @Test
    void onlyTheStoresClockEndsALeaseOrARetention() {
        Operation<String> pay = node().pay().build();
        Running running = start(pay);

        pass(NEVER.minusMillis(1));
        assertThat(pay.status(call).state()).isEqualTo(State.RUNNING);
        pass(Duration.ofMillis(1));
        assertThat(pay.status(call).state()).isEqualTo(State.IN_DOUBT);

        running.returns("done");
        pass(Duration.ofHours(24).minusMillis(1));
        assertThat(pay.status(call).state()).isEqualTo(State.COMPLETED);
        pass(Duration.ofMillis(1));
        assertThat(pay.status(call).state()).isEqualTo(State.ABSENT);
    }

    @Test
    void workFiveLeasesLongSurvivesFailedRenewalsAndNoRenewalOutlivesIt() {
        TestNode node = node();
        Operation<String> pay = node.pay().lease(SHORT_LEASE).build();
        Running running = start(pay);
        List.of(Fault.REFUSE, Fault.STALL, Fault.LOSE_REPLY)
                .forEach(fault -> node.link().failNext(Request.UPDATE, fault));

        for (int half = 0; half < 10; half++) {
            pass(SHORT_LEASE.dividedBy(2));
            assertThat(pay.status(call).state()).isEqualTo(State.RUNNING);
            int renewals = Math.max(3, node.link().count(Request.UPDATE));
            eventually(() -> node.link().count(Request.UPDATE) > renewals + 1);
        }
        running.returns("done");

        int renewals = node.link().count(Request.UPDATE);
        TestNode metronome = node();
        Running other = start(metronome
                .semel()
                .operation("other", Codec.string())
                .lease(SHORT_LEASE)
                .build());
        eventually(() -> metronome.link().count(Request.UPDATE) >= 3);
        other.returns("done");
        assertThat(node.link().count(Request.UPDATE)).isEqualTo(renewals);
    }

    @Test
    void workDoesNotStartUnderALeaseThatWasLostWhileItWaitedForItsThread() throws InterruptedException {
        TestNode slow = node();
        Operation<String> other = node().pay().whenInDoubt(Doubt.rerun()).build();
        LinkedBlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();
        slow.link().failAll(Request.UPDATE, Fault.REFUSE);
        CompletableFuture<Outcome<String>> outcome = slow.pay()
                .lease(SHORT_LEASE)
                .build()
                .runAsync(call, attempt -> completedFuture(charge().run(attempt)), tasks::add)
                .toCompletableFuture();
        eventually(() -> slow.link().count(Request.UPDATE) > 10);
        pass(SHORT_LEASE);
        other.run(call, charge());
        slow.link().restore();

        while (!outcome.isDone()) {
            tasks.take().run();
        }

        assertThat(reasonOf(outcome.join())).isEqualTo(Reason.IN_PROGRESS);
        assertThat(runs).hasValue(1);
    }

    @Test
    void aStoreThatHangsRefusesTheCallAndItsClaimIsReleasedWhenItWakes() {
        TestNode node = node(settings -> settings.storeTimeout(SHORT_TIMEOUT));
        Operation<String> pay = node.pay().build();
        node.link().failNext(Request.CLAIM, Fault.STALL);

        assertThatThrownBy(() -> pay.run(call, charge()))
                .isInstanceOf(StoreUnavailableException.class)
                .hasMessageContaining("100ms");
        node.link().restore();

        eventually(() -> node.link().count(Request.REMOVE) == 1);
        assertThat(pay.tryRun(call, charge())).isEqualTo(ran("receipt 1"));
    }

    @Test
    void theCallerGetsItsResultWhileTheStoreIsDownAndTheRecordFollows() {
        TestNode node = node(settings -> settings.storeTimeout(SHORT_TIMEOUT));
        Operation<String> pay = node.pay().build();
        Running running = start(pay);
        node.link().disconnect();

        assertThat(running.returns("done")).isEqualTo(ran("done"));

        pass(NEVER);
        node.link().restore();
        awaitState(pay, State.COMPLETED);
    }

    @Test
    void anOutsideStepDoesNotRunUnlessItsStartIsStored() {
        TestNode node = node(settings -> settings.storeTimeout(SHORT_TIMEOUT));
        Step.Outside<String> step = Step.outside("charge", Codec.string());
        SteppedOperation<String> checkout =
                node.semel().stepped("checkout", Codec.string()).steps(step).build();
        node.link().failNext(Request.UPDATE, Fault.STALL);
        node.link().failAll(Request.READ, Fault.REFUSE);

        assertThatThrownBy(() -> checkout.run(call, steps -> steps.run(step, charge())))
                .isInstanceOf(StoreUnavailableException.class);

        node.link().restore();
        eventually(() -> checkout.status(call).state() == State.ABSENT);
        assertThat(runs).hasValue(0);
    }

    @Test
    void rerunsStopOnceTheWindowSinceTheFirstAttemptHasPassed() {
        Operation<String> pay = node().pay().whenInDoubt(Doubt.rerun()).build();
        timeOut(pay);
        pass(Duration.ofHours(23));
        timeOut(pay);
        pass(Duration.ofHours(1));

        assertThatThrownBy(() -> pay.run(call, charge())).isInstanceOf(InDoubtException.class);
        assertThat(runs).hasValue(2);
    }

    @Test
    void notHappenedCountsOnlyIfTheQuestionWasPutAfterTheSettleDelay() {
        Operation<String> pay = node().pay()
                .whenInDoubt(Doubt.ask(inquiry -> {
                    pass(Duration.ofSeconds(1));
                    return Resolution.notHappened();
                }))
                .build();
        timeOut(pay);
        pass(Duration.ofMillis(29_999));

        assertThat(reasonOf(pay.tryRun(call, charge()))).isEqualTo(Reason.IN_DOUBT);
        assertThat(pay.tryRun(call, charge())).isEqualTo(ran("receipt 2"));
    }

    @Test
    void aResolverThatThrowsAnswersNullOrInventsARejectionSettlesNothing() {
        Operation<String> pay = node().pay().build();
        timeOut(pay);
        List<Doubt<String>> useless = List.of(
                Doubt.ask(inquiry -> {
                    throw new IOException();
                }),
                Doubt.ask(inquiry -> null),
                Doubt.askAsync(inquiry -> null),
                Doubt.ask(inquiry -> Resolution.rejected(new Declined("undeclared"))));

        for (Doubt<String> doubt : useless) {
            assertThat(reasonOf(pay.whenInDoubt(doubt).tryRun(call, charge()))).isEqualTo(Reason.IN_DOUBT);
        }
        assertThat(pay.whenInDoubt(Doubt.ask(inquiry -> Resolution.happened("found")))
                        .run(call, charge()))
                .isEqualTo("found");
    }

    @Test
    void anAskerThatDiesLosesItsTurnAfterOneLease() {
        TestNode dead = node();
        CompletableFuture<Resolution<String>> never = new CompletableFuture<>();
        Operation<String> pay = node().pay()
                .whenInDoubt(Doubt.ask(inquiry -> Resolution.happened("found")))
                .build();
        timeOut(pay);
        dead.pay()
                .whenInDoubt(Doubt.askAsync(inquiry -> never))
                .build()
                .runAsync(call, attempt -> null, Operation.inline());

        assertThat(reasonOf(pay.tryRun(call, charge()))).isEqualTo(Reason.IN_DOUBT);
        pass(NEVER.plusMinutes(1));
        assertThat(pay.tryRun(call, charge())).isEqualTo(replayed("found"));
        never.complete(Resolution.notHappened());
        assertThat(pay.status(call).result()).contains("found");
    }

    @Test
    void theSweepBacksOffWhileTheAnswerIsUnknown() {
        AtomicInteger asks = new AtomicInteger();
        TestNode sweeper = node(settings -> settings.sweepInterval(Duration.ofMillis(10)));
        timeOut(sweeper.pay()
                .whenInDoubt(Doubt.ask(inquiry -> {
                    asks.incrementAndGet();
                    return Resolution.unknown();
                }))
                .build());

        for (int ask = 1; ask <= 4; ask++) {
            int expected = ask;
            eventually(() -> asks.get() >= expected);
            awaitSweeps(sweeper);
            pass(Duration.ofSeconds(1L << (ask - 1)).minusMillis(1));
            awaitSweeps(sweeper);
            assertThat(asks).hasValue(ask);
            pass(Duration.ofMinutes(1));
        }
    }

    @Test
    void theSweepDropsASteppedCallThatDiedBeforeItsFirstStepAndNoOther() {
        TestNode node = node(settings -> settings.sweepInterval(Duration.ofMillis(10)));
        Step.Outside<String> step = Step.outside("charge", Codec.string());
        SteppedOperation<String> checkout =
                node.semel().stepped("checkout", Codec.string()).steps(step).build();
        Call started = Call.of("started");
        checkout.tryRun(started, steps -> {
            throw new IOException(steps.run(step, charge()));
        });

        checkout.tryRun(call, steps -> {
            pass(NEVER.plusHours(24));
            eventually(() -> checkout.status(call).state() == State.ABSENT);
            return steps.run(step, charge());
        });

        assertThat(checkout.status(call).state()).isEqualTo(State.ABSENT);
        assertThat(checkout.status(started).state()).isEqualTo(State.INTERRUPTED);
        assertThat(runs).hasValue(1);
    }

    @Test
    void anInterruptBeforeTheWorkFreesTheKeyAndOneAfterItStopsNothing() {
        Operation<String> pay = node().pay().build();

        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> pay.run(call, charge())).isInstanceOf(CancellationException.class);
        assertThat(Thread.interrupted()).isTrue();
        assertThat(pay.status(call).state()).isEqualTo(State.ABSENT);

        pay.run(call, attempt -> {
            Thread.currentThread().interrupt();
            return "done";
        });
        assertThat(Thread.interrupted()).isTrue();
        assertThat(pay.status(call).result()).contains("done");
    }

    @Test
    void anErrorIsThrownEvenByTryRunAndLeavesTheRecordInDoubt() {
        Operation<String> pay = node().pay().build();

        assertThatThrownBy(() -> pay.tryRun(call, attempt -> {
                    throw new OutOfMemoryError("planted");
                }))
                .hasMessage("planted");

        assertThat(pay.status(call).state()).isEqualTo(State.IN_DOUBT);
    }

    @Test
    void cancellingAnAsynchronousCallDoesNotStopItsResultBeingRecorded() {
        Operation<String> pay = node().pay().build();
        Running running = start(pay);

        running.outcome().toCompletableFuture().cancel(true);
        running.work().complete("done");

        awaitState(pay, State.COMPLETED);
    }

    @Test
    void anExecutorThatRejectsTheWorkFreesTheKey() {
        Operation<String> pay = node().pay().build();

        CompletionStage<Outcome<String>> outcome =
                pay.runAsync(call, attempt -> completedFuture(charge().run(attempt)), task -> {
                    throw new RejectedExecutionException();
                });

        assertThat(reasonOf(get(outcome))).isEqualTo(Reason.OVERLOADED);
        assertThat(pay.tryRun(call, charge())).isEqualTo(ran("receipt 1"));
    }

    @Test
    void callsPastTheLimitAreRefusedUntilOneEnds() {
        Operation<String> pay = node(settings -> settings.maxInFlight(1)).pay().build();
        Running running = start(pay);

        assertThatThrownBy(() -> pay.run(Call.of("other"), charge())).isInstanceOf(OverloadedException.class);

        running.returns("done");
        assertThat(pay.tryRun(Call.of("other"), charge())).isEqualTo(ran("receipt 2"));
    }

    @Test
    void closingRefusesNewCallsAndWaitsForRunningOnes() {
        TestNode node = node();
        Operation<String> pay = node.pay().build();
        Running running = start(pay);

        CompletableFuture<Void> closed = CompletableFuture.runAsync(node.semel()::close);
        eventually(() -> reasonOf(pay.tryRun(call, charge())) == Reason.STORE_UNAVAILABLE);

        assertThat(closed).isNotDone();
        running.returns("done");
        get(closed);
        assertThat(pay.status(call).result()).contains("done");
    }

    @Test
    void nullAndEmptyResultsAreReplayedAsTheyWere() {
        TestNode node = node();
        Operation<String> pay = node.pay().build();
        Operation<Void> notify = node.semel().operation("notify", Codec.none()).build();
        pay.run(Call.of("null"), attempt -> null);
        pay.run(Call.of("empty"), attempt -> "");
        notify.run(call, attempt -> null);

        assertThat(pay.tryRun(Call.of("null"), charge())).isEqualTo(replayed(null));
        assertThat(pay.tryRun(Call.of("empty"), charge())).isEqualTo(replayed(""));
        assertThat(notify.tryRun(call, attempt -> null)).isEqualTo(new Outcome.Completed<Void>(null, true));
    }

    @Test
    void aStandInIsReplayedInPlaceOfAResultThatDoesNotFit() {
        TestNode node = node();
        Operation<String> pay = node.pay()
                .maxResultBytes(9)
                .whenTooLarge(result -> result.substring(0, 3))
                .build();
        pay.run(Call.of("over the limit"), attempt -> "0123456789");
        node.link().failNext(Request.COMPLETE, Fault.NO_ROOM);
        pay.run(Call.of("store full"), attempt -> "abcdefghi");

        assertThat(pay.run(Call.of("over the limit"), charge())).isEqualTo("012");
        assertThat(pay.run(Call.of("store full"), charge())).isEqualTo("abc");
    }

    @Test
    void aResultThatCanNoLongerBeDecodedIsNeverRunAgain() {
        TestNode node = node();
        node.pay().rejects(Declined.class, Declined::new).build().tryRun(call, chargeThen(new Declined("no")));
        node.pay().build().run(Call.of("text"), charge());
        Codec<Integer> number =
                Codec.of(value -> new byte[0], bytes -> List.<Integer>of().get(0));

        assertThatThrownBy(() -> node.pay().build().run(call, charge()))
                .isInstanceOf(ResultUnavailableException.class)
                .hasMessageContaining("\"Declined\" is no longer declared");
        assertThatThrownBy(() -> node.semel().operation("pay", number).build().run(Call.of("text"), attempt -> 1))
                .isInstanceOf(ResultUnavailableException.class);
    }

    @Test
    void listenersHearCallsResolutionsAndConflictsAndCannotBreakThem() {
        List<String> heard = new CopyOnWriteArrayList<>();
        Operation<String> pay = node(settings -> settings.listener(new Listener() {
                    @Override
                    public void called(String operation, Outcome<?> outcome) {
                        heard.add(operation + " " + outcome.getClass().getSimpleName());
                        throw new IllegalStateException("planted");
                    }

                    @Override
                    public void conflict(String operation, String key) {
                        heard.add("conflict " + key);
                    }

                    @Override
                    public void resolved(RecordInfo record, Resolution.Kind kind, String source) {
                        heard.add(kind + " by " + source);
                    }
                }))
                .pay()
                .build();
        Running slow = start(pay);
        pass(NEVER);

        pay.resolve(pay.inDoubt(null, 10).items().get(0).id(), Resolution.happened("found"), "the desk");
        slow.returns("late");

        assertThat(heard).containsExactly("HAPPENED by the desk", "conflict order-1", "pay Completed");
    }

    @Test
    void aLockOutlivesItsLeaseAndAFailedRenewalForAsLongAsItIsHeld() {
        TestNode node = node();
        Duration lease = Duration.ofSeconds(3);
        try (HeldLock held = node.semel().lock("report", lease).tryAcquire().orElseThrow()) {
            node.link().failNext(Request.LEASE, Fault.REFUSE);
            pass(lease.minusMillis(1));
            eventually(
                    () -> node.link().count(Request.LEASE) >= 3 && node.link().isIdle());
            pass(lease.minusMillis(1));

            assertThat(node().semel().lock("report").tryAcquire()).isEmpty();
            assertThat(held.isHeld()).isTrue();
        }
    }

    private static void awaitSweeps(TestNode sweeper) {
        int requests = sweeper.link().count(Request.OTHER);
        eventually(() -> sweeper.link().count(Request.OTHER) > requests + 8);
    }

    private static Reason reasonOf(Outcome<String> outcome) {
        return outcome instanceof Outcome.Refused<String> refused ? refused.reason() : null;
    }
}
