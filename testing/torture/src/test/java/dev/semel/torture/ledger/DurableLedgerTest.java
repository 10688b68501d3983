package dev.semel.torture.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.torture.node.Answer;
import dev.semel.torture.node.Answer.Status;
import dev.semel.torture.node.Leg;
import dev.semel.torture.node.OrderKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DurableLedgerTest {
    private static final long RECEIPT = 7;

    private final Ledger ledger = new DurableLedger(true);

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            paid                        | RUN           | DONE         | RESERVE REDEEM CHARGE MARK_PAID         |
            undone                      | RUN           | REJECTED     | RESERVE REDEEM declined REISSUE RELEASE |
            unconfirmed, and paid       | SUBMIT        | IN_DOUBT     | RESERVE REDEEM CHARGE MARK_PAID         |
            unconfirmed, and never run  | SUBMIT        | IN_DOUBT     | ''                                      |
            rolled back                 | SUBMIT_JOINED | NOT_ACCEPTED | ''                                      |
            committed, and paid         | SUBMIT_JOINED | ACCEPTED     | PLACE RESERVE REDEEM CHARGE MARK_PAID   |
            charged twice               | SUBMIT        | ACCEPTED     | RESERVE REDEEM CHARGE CHARGE MARK_PAID  | DOUBLED
            released twice              | SUBMIT        | ACCEPTED     | RESERVE REDEEM declined REISSUE RELEASE RELEASE | DOUBLED
            accepted, and never run     | SUBMIT        | ACCEPTED     | ''                                      | LOST
            unconfirmed, and half done  | SUBMIT        | IN_DOUBT     | RESERVE REDEEM CHARGE                   | LOST
            an undo is skipped          | SUBMIT        | ACCEPTED     | RESERVE REDEEM declined REISSUE         | LOST
            paid, and also undone       | SUBMIT        | ACCEPTED     | RESERVE REDEEM CHARGE MARK_PAID RELEASE | LOST
            refused, and paid           | RUN           | NOT_ACCEPTED | RESERVE REDEEM CHARGE MARK_PAID         | LOST
            rejected, and paid          | RUN           | REJECTED     | RESERVE REDEEM CHARGE MARK_PAID         | LOST
            paid, and its record gone   | RUN           | ABSENT       | RESERVE REDEEM CHARGE MARK_PAID         | LOST
            run without its transaction | SUBMIT_JOINED | IN_DOUBT     | RESERVE REDEEM CHARGE MARK_PAID         | LOST
            committed without its work  | SUBMIT_JOINED | IN_DOUBT     | PLACE                                   | LOST
            """)
    void anOrderIsPaidOnceOrFullyUndoneOrHasNoEffectAsItsClientWasTold(
            String story, OrderKind kind, Status told, String effects, Finding.Violation violation) {
        order(kind, new Answer(told, "" + RECEIPT), effects);

        assertThat(ledger.judge().stream().map(Finding::violation))
                .containsExactly(violation == null ? new Finding.Violation[0] : new Finding.Violation[] {violation});
    }

    @Test
    void aResultThatIsNotTheBanksReceiptIsLost() {
        order(OrderKind.RUN, Answer.done("8"), "RESERVE REDEEM CHARGE MARK_PAID");

        assertThat(ledger.judge()).extracting(Finding::violation).containsExactly(Finding.Violation.LOST);
    }

    @Test
    void releasingAnotherReservationIsLost() {
        order(OrderKind.SUBMIT, Answer.ACCEPTED, "RESERVE REDEEM declined REISSUE")
                .effects
                .add(new Order.Effect(Leg.RELEASE.number, RECEIPT + 1));

        assertThat(ledger.judge()).extracting(Finding::violation).containsExactly(Finding.Violation.LOST);
    }

    @Test
    void aRunInWhichNothingWasUndoneProvesTooLittle() {
        order(OrderKind.SUBMIT, Answer.ACCEPTED, "RESERVE REDEEM CHARGE MARK_PAID");

        assertThat(ledger.gaps()).containsExactly("No order was undone");
    }

    private Order order(OrderKind kind, Answer answer, String effects) {
        Order order = ledger.open(kind);
        ledger.recordAnswer(order, 0, 0, 0, answer);
        for (String effect : effects.split(" ", -1)) {
            if (effect.equals("declined")) {
                order.declines.add("" + RECEIPT);
            } else if (!effect.isEmpty()) {
                order.effects.add(new Order.Effect(Leg.valueOf(effect).number, RECEIPT));
            }
        }
        return order;
    }
}
