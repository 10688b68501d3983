package dev.semel.torture.ledger;

import static dev.semel.torture.ledger.Finding.Violation.DOUBLED;
import static dev.semel.torture.ledger.Finding.Violation.LOST;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.torture.ledger.Finding.Violation;
import dev.semel.torture.node.Answer;
import dev.semel.torture.node.Answer.Status;
import dev.semel.torture.node.OrderKind;
import java.util.List;
import org.junit.jupiter.api.Test;

class EffectLedgerTest {
    private final Ledger ledger = new EffectLedger(kind -> 2);
    private final Order order = ledger.open(OrderKind.STEPS);

    @Test
    void eachEffectOnceAndTheSameAnswerEveryTimeIsRight() {
        happened(7, 8);
        recordAnswer(Answer.tryAgain("in progress"), Answer.done("7+8"), Answer.done("7+8"));

        assertThat(violations()).isEmpty();
    }

    @Test
    void aRejectionThatTheBankNeverGaveIsLost() {
        order.declines.add("8");
        recordAnswer(new Answer(Status.REJECTED, "7"));

        assertThat(violations()).containsExactly(LOST);
    }

    @Test
    void aRejectionWithoutAnEffectIsRight() {
        order.declines.add("7");
        recordAnswer(new Answer(Status.REJECTED, "7"));

        assertThat(violations()).isEmpty();
    }

    @Test
    void aSecondEffectIsDoubledThoughNoClientHeardOfIt() {
        happened(7, 8);
        order.effects.add(new Order.Effect(0, 9));
        recordAnswer(Answer.done("7+8"));

        assertThat(violations()).containsExactly(DOUBLED);
    }

    @Test
    void anEventThatIsHandledTwiceIsDoubledThoughItsReceiptIsTheSame() {
        happened(7, 7);
        order.effects.add(new Order.Effect(1, 7));
        recordAnswer(Answer.done("7"));

        assertThat(violations()).containsExactly(DOUBLED);
    }

    @Test
    void anEventThatIsNeverHandledIsLost() {
        happened(7);
        recordAnswer(Answer.done("7"));

        assertThat(violations()).containsExactly(LOST);
    }

    @Test
    void aResultThatIsNotTheEffectsIsLost() {
        happened(7, 8);
        recordAnswer(Answer.done("7+9"));

        assertThat(violations()).containsExactly(LOST);
    }

    @Test
    void aReplayThatDiffersIsLost() {
        order.declines.addAll(List.of("7", "8"));
        recordAnswer(new Answer(Status.REJECTED, "7"), new Answer(Status.REJECTED, "8"));

        assertThat(violations()).containsExactly(LOST);
    }

    @Test
    void aRejectionWithAnEffectIsLost() {
        order.declines.add("7");
        happened(7);
        recordAnswer(new Answer(Status.REJECTED, "7"));

        assertThat(violations()).containsExactly(LOST);
    }

    @Test
    void aFinalRefusalIsLost() {
        recordAnswer(new Answer(Status.WRONG, "KeyReusedException"));

        assertThat(violations()).containsExactly(LOST);
    }

    private void happened(long... receipts) {
        for (int leg = 0; leg < receipts.length; leg++) {
            order.effects.add(new Order.Effect(leg, receipts[leg]));
        }
    }

    private void recordAnswer(Answer... answers) {
        for (Answer answer : answers) {
            ledger.recordAnswer(order, 1, 0, 0, answer);
        }
    }

    private List<Violation> violations() {
        return ledger.judge().stream().map(Finding::violation).toList();
    }
}
