package dev.semel.torture.ledger;

import static dev.semel.torture.ledger.Finding.Violation.DOUBLED;
import static dev.semel.torture.ledger.Finding.Violation.LOST;
import static dev.semel.torture.node.OrderKind.SEQUENCE;
import static dev.semel.torture.node.OrderKind.SNOWFLAKE;
import static dev.semel.torture.node.OrderKind.STRICT_SEQUENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.semel.torture.node.Answer;
import dev.semel.torture.node.OrderKind;
import org.junit.jupiter.api.Test;

class IdLedgerTest {
    private final Ledger ledger = new IdLedger();

    @Test
    void twoGeneratorsMayGiveTheSameNumber() {
        drew(SNOWFLAKE, 0, 1, "1+2+3");
        drew(SEQUENCE, 0, 1, "1+2+3");

        assertThat(ledger.judge()).isEmpty();
        assertThat(ledger.ids()).isEqualTo(6);
    }

    @Test
    void eachRepeatOfAnIdIsDoubled() {
        drew(SNOWFLAKE, 0, 1, "1+2+3");
        drew(SNOWFLAKE, 0, 1, "2+3+4");

        assertThat(ledger.judge())
                .extracting(Finding::violation, Finding::count)
                .containsExactly(tuple(DOUBLED, 2L));
    }

    @Test
    void idsThatFallOrAreNotPositiveAreLost() {
        drew(SNOWFLAKE, 0, 1, "5+4");
        drew(SNOWFLAKE, 0, 1, "-1+2");

        assertThat(ledger.judge()).extracting(Finding::violation).containsExactly(LOST, LOST);
    }

    @Test
    void aStrictNumberMayBeBelowAnotherOnlyIfTheirRequestsOverlapped() {
        drew(STRICT_SEQUENCE, 0, 10, "9");
        drew(STRICT_SEQUENCE, 5, 12, "8");
        assertThat(ledger.judge()).isEmpty();

        drew(STRICT_SEQUENCE, 11, 13, "7");
        assertThat(ledger.judge()).extracting(Finding::violation).containsExactly(LOST);
    }

    private void drew(OrderKind kind, long sentAt, long at, String ids) {
        ledger.recordAnswer(ledger.open(kind), 1, sentAt, at, Answer.done(ids));
    }
}
