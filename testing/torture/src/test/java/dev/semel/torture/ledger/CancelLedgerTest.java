package dev.semel.torture.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.torture.node.Answer;
import dev.semel.torture.node.OrderKind;
import org.junit.jupiter.api.Test;

class CancelLedgerTest {
    private final Ledger ledger = new CancelLedger(kind -> 1);

    @Test
    void eitherSideMayWin() {
        race(OrderKind.ASK, Answer.CANCELLED, Answer.CANCELLED);
        race(OrderKind.ASK, Answer.ACCEPTED, Answer.done("7")).effects.add(new Order.Effect(0, 7));

        assertThat(ledger.judge()).isEmpty();
        assertThat(ledger.gaps()).isEmpty();
        assertThat(ledger.outcomes()).containsEntry("ask:cancelled", 1L).containsEntry("ask:carried-out", 1L);
    }

    @Test
    void anEffectOrADeclineUnderACancelledKeyIsFoundThoughNoClientHeardOfIt() {
        race(OrderKind.ASK, Answer.CANCELLED, Answer.CANCELLED).effects.add(new Order.Effect(0, 7));
        race(OrderKind.ASK, Answer.CANCELLED, Answer.CANCELLED).declines.add("8");

        assertThat(ledger.judge())
                .extracting(Finding::reason)
                .hasSize(2)
                .containsOnly("it was both cancelled and carried out");
    }

    @Test
    void aCancelThatCameTooLateForARequestThatWasCancelledIsFound() {
        race(OrderKind.ASK, Answer.ACCEPTED, Answer.CANCELLED);

        assertThat(ledger.judge()).extracting(Finding::violation).containsExactly(Finding.Violation.LOST);
    }

    @Test
    void racesThatOneSideAlwaysWinsProveTooLittle() {
        for (int i = 0; i < 100; i++) {
            race(OrderKind.OWN, Answer.CANCELLED, Answer.CANCELLED);
        }
        race(OrderKind.ASK, Answer.done("7"), Answer.done("7"));

        assertThat(ledger.gaps())
                .containsExactly("One side won fewer than 10% of the races", "One side won every race of the kind own");
    }

    private Order race(OrderKind kind, Answer toCancel, Answer toRequest) {
        Order order = ledger.open(kind);
        ledger.recordAnswer(order, 0, 0, 0, toCancel);
        ledger.recordAnswer(order, 1, 0, 0, toRequest);
        return order;
    }
}
