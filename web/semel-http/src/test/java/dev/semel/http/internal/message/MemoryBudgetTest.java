package dev.semel.http.internal.message;

import static dev.semel.http.internal.message.MemoryBudget.FILTER_FREE_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
    private static final int MIB = 1024 * 1024;

    @Test
    void theGatewayKeepsTheLastEighthForSmallBodies() {
        MemoryBudget budget = MemoryBudget.forGateway(8 * MIB);
        assertThat(budget.forUpload().growTo(4 * MIB + 1)).isFalse();
        assertThat(budget.forUpload().growTo(4 * MIB)).isTrue();
        assertThat(budget.forResponse().growTo(MIB, 3 * MIB + 1)).isFalse();
        assertThat(budget.forResponse().growTo(3 * MIB)).isTrue();
        assertThat(budget.forResponse().growTo(128 * 1024 + 1)).isFalse();
        assertThat(budget.forUpload().growTo(128 * 1024)).isTrue();
        assertThat(budget.used()).isEqualTo(7 * MIB + 128 * 1024);
    }

    @Test
    void aFilterAcceptsSmallBodiesEvenWhenItsBudgetIsFull() {
        MemoryBudget budget = MemoryBudget.forFilter(8 * MIB);
        MemoryBudget.Share large = budget.forResponse();
        assertThat(large.growTo(8 * MIB + FILTER_FREE_BYTES)).isTrue();
        assertThat(budget.forUpload().growTo(FILTER_FREE_BYTES)).isTrue();
        assertThat(budget.forResponse().growTo(FILTER_FREE_BYTES + 1)).isFalse();
        assertThat(budget.forCache().growTo(1)).isFalse();
        large.release();
        assertThat(budget.used()).isZero();
        assertThat(budget.forCache().growTo(2 * MIB + 1)).isFalse();
        assertThat(budget.forCache().growTo(2 * MIB)).isTrue();
    }
}
