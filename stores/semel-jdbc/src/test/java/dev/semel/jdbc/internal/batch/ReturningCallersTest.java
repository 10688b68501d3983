package dev.semel.jdbc.internal.batch;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ReturningCallersTest {
    private static final long TRIP = 600_000;

    private final ReturningCallers returning = new ReturningCallers();

    @Test
    void aLoneCallerWaitsForNobody() {
        answer(1, TRIP);

        assertThat(returning.hasNoCompany()).isTrue();
        assertThat(returning.nanosToWait(1, 0)).isZero();
    }

    @Test
    void aBatchWaitsUntilHalfATripAfterTheAnswersAtMost() {
        answer(4, TRIP);

        assertThat(returning.hasNoCompany()).isFalse();
        assertThat(returning.nanosToWait(2, 100_000)).isEqualTo(200_000);
        assertThat(returning.nanosToWait(2, TRIP / 2)).isZero();
        assertThat(returning.nanosToWait(4, 0)).isZero();

        answer(4, 1_000 * TRIP);
        assertThat(returning.nanosToWait(2, 0)).isEqualTo(ReturningCallers.MAX_WAIT_NANOS);
    }

    @Test
    void waitsBecomeRareWhileNobodyReturnsAndResumeWhenTheyPay() {
        assertThat(waitsIn(1_000, 2)).isBetween(10, 25);

        assertThat(waitsIn(1_000, 3)).isGreaterThanOrEqualTo(1_000 - ReturningCallers.MAX_SKIPS);
    }

    /** Two of four callers are waiting before each batch. */
    private int waitsIn(int batches, int waitingAfterwards) {
        int waits = 0;
        for (int i = 0; i < batches; i++) {
            answer(4, TRIP);
            if (returning.nanosToWait(2, 0) > 0) {
                returning.waited(2, waitingAfterwards);
                waits++;
            }
        }
        return waits;
    }

    private void answer(int callers, long tripNanos) {
        returning.expect(callers, tripNanos);
        returning.answered(0);
    }
}
