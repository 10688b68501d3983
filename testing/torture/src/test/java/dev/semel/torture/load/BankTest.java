package dev.semel.torture.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.torture.harness.EventLoop;
import dev.semel.torture.ledger.EffectLedger;
import dev.semel.torture.ledger.Finding;
import dev.semel.torture.ledger.Ledger;
import dev.semel.torture.ledger.Order;
import dev.semel.torture.node.Answer;
import dev.semel.torture.node.BankReply;
import dev.semel.torture.node.BankReply.Verdict;
import dev.semel.torture.node.OrderKind;
import dev.semel.torture.node.Timing;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BankTest {
    private static final int LOSE_THE_REQUEST = 0;
    private static final int BEHAVE = 4;
    private static final long SETTLE = Timing.SETTLE.toMillis();

    private long now = 1_000_000;
    private int dice = BEHAVE;

    @AutoClose
    private final EventLoop loop = new EventLoop(Throwable::printStackTrace, () -> now);

    private final Ledger ledger = new EffectLedger(kind -> 1);
    private final Bank bank = new Bank(loop, ledger, new Random() {
        @Override
        public int nextInt(int bound) {
            return dice;
        }
    });

    @Test
    void workThatRunsAfterAReplayIsDoubledThoughTheBankDeduplicatesIt() {
        Order order = ledger.open(OrderKind.RERUN);
        BankReply first = charge(order, now);
        ledger.recordAnswer(order, 0, 0, now, new Answer(Answer.Status.DONE, "" + first.number(), true));
        assertThat(charge(order, now - 1)).isEqualTo(first);
        assertThat(ledger.judge()).isEmpty();

        assertThat(charge(order, ++now)).isEqualTo(first);

        assertThat(ledger.judge()).extracting(Finding::violation).containsExactly(Finding.Violation.DOUBLED);
    }

    @Test
    void workThatRunsAgainBeforeTheSettleDelayIsDoubledThoughTheFirstRequestWasLost() {
        Order hasty = ledger.open(OrderKind.ASK);
        Order patient = ledger.open(OrderKind.ASK);
        dice = LOSE_THE_REQUEST;
        charge(hasty, now);
        charge(patient, now);
        dice = BEHAVE;

        now += SETTLE - 200;
        charge(hasty, now);
        now += 200;
        charge(patient, now);

        assertThat(ledger.judge()).extracting(Finding::order).containsExactly(hasty);
    }

    @Test
    void aLateRequestIsRefusedOnlyIfAResolverFoundNothingAfterLeasePlusSettle() {
        Order askedEarly = ledger.open(OrderKind.ASK);
        Order askedLate = ledger.open(OrderKind.ASK);
        long sentAt = now;

        now += Timing.LEASE.toMillis() + SETTLE - EventLoop.CLOCK_TOLERANCE_MILLIS - 1;
        bank.find(askedEarly.number, askedEarly.key());
        now += 1;
        bank.find(askedLate.number, askedLate.key());
        now += SETTLE;

        assertThat(charge(askedEarly, sentAt).verdict()).isEqualTo(Verdict.CHARGED);
        assertThat(charge(askedLate, sentAt).verdict()).isEqualTo(Verdict.NOTHING);
    }

    private BankReply charge(Order order, long sentAt) {
        List<BankReply> replies = new ArrayList<>();
        bank.charge(order.number, 0, order.key(), sentAt, replies::add);
        return replies.get(0);
    }
}
