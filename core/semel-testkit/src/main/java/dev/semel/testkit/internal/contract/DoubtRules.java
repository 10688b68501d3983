package dev.semel.testkit.internal.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Doubt;
import dev.semel.InDoubtException;
import dev.semel.Inquiry;
import dev.semel.NotInDoubtException;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.RecordInfo;
import dev.semel.Records;
import dev.semel.Resolution;
import dev.semel.State;
import dev.semel.TooEarlyException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** The ways out of doubt. */
public abstract class DoubtRules extends EngineGroup {

    @Test
    void aDeadOwnersRecordIsHeldUntilAPersonSaysThatItHappened() {
        TestNode owner = node();
        Operation<String> pay = node().pay().build();
        Running dead = startAndFreeze(owner, pay);
        assertThatThrownBy(() -> pay.run(call, charge())).isInstanceOf(InDoubtException.class);
        RecordInfo record = only(pay::inDoubt);

        pay.resolve(record.id(), Resolution.happened("from the statement"), "a test");

        assertThat(record.key()).isEqualTo(call.key());
        assertThat(record.downstreamKey()).isEqualTo(dead.attempt().downstreamKey());
        assertThat(record.cause().orElseThrow()).contains("lease ran out");
        assertThat(record.inDoubtSince().orElseThrow()).isAfter(record.createdAt());
        assertThat(pay.tryRun(call, charge())).isEqualTo(replayed("from the statement"));
        assertThatThrownBy(() -> pay.resolve(record.id(), Resolution.notHappened(), "a test"))
                .isInstanceOf(NotInDoubtException.class);
        owner.link().restore();
        dead.returns("too late");
    }

    @Test
    void aResolutionSettlesOnlyTheAttemptThatItNames() {
        TestNode node = node();
        Operation<String> pay = node.pay().build();
        timeOut(pay);
        String first = only(pay::inDoubt).id();
        node.semel().records().forceNotHappened(first, "a test");
        timeOut(pay);

        assertThatThrownBy(() -> node.semel().records().resolveNotHappened(first, "a test"))
                .isInstanceOf(NotInDoubtException.class)
                .hasMessageContaining("a later attempt");

        assertThat(runs).hasValue(2);
        assertThat(pay.status(call).state()).isEqualTo(State.IN_DOUBT);
    }

    @Test
    void aPersonIsToldHowLongTheRequestMayStillTakeEffect() {
        TestNode node = node();
        Operation<String> pay = node.pay().settle(NEVER).build();
        timeOut(pay);
        RecordInfo record = only(pay::inDoubt);
        Records elsewhere = node().semel().records();

        assertThatThrownBy(() -> pay.resolve(record.id(), Resolution.notHappened(), "a test"))
                .isInstanceOf(TooEarlyException.class);
        assertThatThrownBy(() -> elsewhere.resolveNotHappened(record.id(), "a test"))
                .isInstanceOfSatisfying(
                        TooEarlyException.class,
                        early -> assertThat(early.timeLeft()).isBetween(NEVER.dividedBy(2), NEVER));
        assertThat(record.settlesAt())
                .contains(record.inDoubtSince().orElseThrow().plus(NEVER));
        assertThat(pay.status(call).state()).isEqualTo(State.IN_DOUBT);

        elsewhere.forceNotHappened(record.id(), "a test");

        assertThat(elsewhere.find(record.id())).isEmpty();
        assertThat(pay.status(call).state()).isEqualTo(State.ABSENT);
        assertThat(pay.tryRun(call, charge())).isEqualTo(ran("receipt 2"));
    }

    @Test
    void aKeyThatIsFreedFromDoubtKeepsItsDownstreamKeyThroughARefreshedTokenAndADeclinedTry() {
        Operation<String> pay = node().pay()
                .settle(Duration.ZERO)
                .harmless(IllegalStateException.class)
                .build();
        List<String> downstreamKeys = new ArrayList<>();
        pay.tryRun(call.credential(new byte[] {1}), attempt -> {
            downstreamKeys.add(attempt.downstreamKey());
            throw new IOException("timed out");
        });
        pay.resolve(only(pay::inDoubt).id(), Resolution.notHappened(), "a test");
        pay.tryRun(call.credential(new byte[] {1}), chargeThen(new IllegalStateException("the token has expired")));

        String next = pay.run(call.credential(new byte[] {2}), attempt -> attempt.downstreamKey());

        assertThat(runs).hasValue(1);
        assertThat(downstreamKeys).containsExactly(next);
    }

    @Test
    void aRerunHasTheSameDownstreamKeyAndWhenDeclinedReturnsToDoubt() {
        Operation<String> pay = node().pay()
                .harmless(IllegalStateException.class)
                .whenInDoubt(Doubt.rerun())
                .build();
        Running first = start(pay);
        first.fails(new IOException("timed out"));

        Running second = start(pay);
        second.attempt().nothingHappened();
        second.fails(new IllegalStateException("429"));

        assertThat(first.attempt().isRerun()).isFalse();
        assertThat(second.attempt().isRerun()).isTrue();
        assertThat(second.attempt().downstreamKey()).isEqualTo(first.attempt().downstreamKey());
        assertThat(pay.status(call).state()).isEqualTo(State.IN_DOUBT);
        assertThat(pay.tryRun(call, charge())).isEqualTo(ran("receipt 3"));
    }

    @Test
    void oneOfManyRacingRetriesReruns() {
        List<Operation<String>> pay = List.of(
                node().pay().whenInDoubt(Doubt.rerun()).build(),
                node().pay().whenInDoubt(Doubt.rerun()).build());
        timeOut(pay.get(0));

        race(16, (store, i) -> CompletableFuture.completedFuture(pay.get(i % 2).tryRun(call, charge())));

        assertThat(runs).hasValue(2);
    }

    @Test
    void aResolverFindsTheDebitOfADeadWorkerAndTheRetryReplaysIt() {
        List<Inquiry> inquiries = new CopyOnWriteArrayList<>();
        Operation<String> pay = node().pay()
                .whenInDoubt(Doubt.ask(inquiry -> {
                    inquiries.add(inquiry);
                    return Resolution.happened("found");
                }))
                .build();
        List<String> downstreamKeys = new ArrayList<>();
        pay.tryRun(call.reference("invoice 7"), attempt -> {
            downstreamKeys.add(attempt.downstreamKey());
            throw new IOException("timed out");
        });

        assertThat(pay.tryRun(call, charge())).isEqualTo(replayed("found"));
        assertThat(pay.tryRun(call, charge())).isEqualTo(replayed("found"));

        assertThat(inquiries).singleElement().satisfies(inquiry -> {
            assertThat(inquiry.key()).isEqualTo(call.key());
            assertThat(inquiry.reference()).isEqualTo("invoice 7");
            assertThat(downstreamKeys).containsExactly(inquiry.downstreamKey());
        });
    }

    @Test
    void findingNothingBeforeTheSettleDelayRunsNothingAndTheTimedOutCallStillCompletes() {
        Running slow = start(node().pay().build());
        get(slow.attempt().markInDoubt("timed out"));
        Operation<String> pay = node().pay()
                .whenInDoubt(Doubt.ask(inquiry -> Resolution.notHappened(), NEVER))
                .build();

        assertThatThrownBy(() -> pay.run(call, charge())).isInstanceOf(InDoubtException.class);

        slow.returns("late");
        assertThat(pay.tryRun(call, charge())).isEqualTo(replayed("late"));
    }

    @Test
    void findingNothingAfterTheSettleDelayLetsTheRetryRun() {
        Operation<String> pay = node().pay()
                .whenInDoubt(Doubt.ask(inquiry -> Resolution.notHappened(), Duration.ofMillis(50)))
                .build();
        timeOut(pay);

        eventually(() -> pay.tryRun(call, charge()).equals(ran("receipt 2")));

        assertThat(runs).hasValue(2);
    }

    @Test
    void oneNodeAtATimeAsks() {
        AtomicInteger asks = new AtomicInteger();
        CompletableFuture<Resolution<String>> answer = new CompletableFuture<>();
        Doubt<String> ask = Doubt.askAsync(inquiry -> {
            asks.incrementAndGet();
            return answer;
        });
        List<Operation<String>> pay = List.of(
                node().pay().whenInDoubt(ask).build(),
                node().pay().whenInDoubt(ask).build());
        timeOut(pay.get(0));

        List<CompletableFuture<Outcome<String>>> retries = race(
                12,
                (store, i) ->
                        CompletableFuture.completedFuture(retry(pay.get(i % 2)).toCompletableFuture()));
        eventually(() -> retries.stream().filter(CompletableFuture::isDone).count() == 11 && asks.get() > 0);
        answer.complete(Resolution.happened("found"));

        assertThat(retries.stream().map(ContractGroup::get)).containsOnlyOnce(replayed("found"));
        assertThat(asks).hasValue(1);
    }

    @Test
    void anAnswerThatArrivesAfterANewerAttemptBeganChangesNothing() {
        CompletableFuture<Inquiry> asked = new CompletableFuture<>();
        CompletableFuture<Resolution<String>> answer = new CompletableFuture<>();
        Operation<String> asking = node().pay()
                .whenInDoubt(Doubt.askAsync(
                        inquiry -> {
                            asked.complete(inquiry);
                            return answer;
                        },
                        Duration.ZERO))
                .build();
        Operation<String> pay = node().pay().settle(Duration.ZERO).build();
        timeOut(pay);
        CompletionStage<Outcome<String>> retry = retry(asking);
        get(asked);
        pay.resolve(only(pay::inDoubt).id(), Resolution.notHappened(), "a test");
        timeOut(pay);

        answer.complete(Resolution.notHappened());

        assertThat(get(retry)).isInstanceOf(Outcome.Refused.class);
        assertThat(pay.status(call).state()).isEqualTo(State.IN_DOUBT);
        assertThat(runs).hasValue(2);
    }

    @Test
    void theSweepSettlesARecordWhoseClientNeverReturns() {
        Operation<String> pay =
                node().pay().rejects(Declined.class, Declined::new).build();
        timeOut(pay);

        node(settings -> settings.sweepInterval(Duration.ofMillis(20)))
                .pay()
                .rejects(Declined.class, Declined::new)
                .whenInDoubt(Doubt.ask(inquiry -> Resolution.rejected(new Declined("no funds"))))
                .build();

        awaitState(pay, State.COMPLETED);
        assertThatThrownBy(() -> pay.run(call, charge()))
                .isInstanceOf(Declined.class)
                .hasMessage("no funds");
    }

    private CompletionStage<Outcome<String>> retry(Operation<String> pay) {
        return pay.runAsync(call, attempt -> CompletableFuture.completedFuture(charge().run(attempt)));
    }
}
