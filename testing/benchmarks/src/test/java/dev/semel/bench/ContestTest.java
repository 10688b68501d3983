package dev.semel.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ContestTest {

    private final List<String> order = new ArrayList<>();

    @Test
    void contendersTakeTurnsAndTheWarmUpIsNotMeasured() throws Exception {
        List<ContenderResult> results = new Contest(1, 3, Duration.ofSeconds(1))
                .run(List.of(scripted("fast", 1, 300, 900, 600), scripted("slow", 5_000, 100, 200, 300)));
        Comparisons comparisons = new Comparisons();
        comparisons.add("here", results.get(0), results.get(1));

        for (int round = 0; round < 4; round++) {
            assertThat(order.subList(2 * round, 2 * round + 2)).containsExactlyInAnyOrder("fast", "slow");
        }
        assertThat(results.get(0).totalOperations()).isEqualTo(1_801);
        assertThat(comparisons.report().render("sample"))
                .contains("| here | fast | 600 (300 to 900) | 2.0 | slow | 200 (100 to 300) | 2.0 | 3.00 |");
    }

    @Test
    void callersCountEveryMemberOfEveryCall() throws Exception {
        AtomicLong calls = new AtomicLong();

        Turn turn = new Callers(4, 500, calls::incrementAndGet).run(Duration.ofMillis(10));

        assertThat(turn.operations()).isEqualTo(500 * calls.get());
    }

    @Test
    void aCallThatFailsEndsTheBenchmark() {
        Callers failing = new Callers(2, () -> {
            throw new IllegalStateException("refused");
        });

        assertThatException()
                .isThrownBy(() -> failing.run(Duration.ofMillis(10)))
                .withMessageContaining("refused");
    }

    private Contender scripted(String name, long... operations) {
        return new Contender(name, length -> {
            int round = (int) order.stream().filter(name::equals).count();
            order.add(name);
            return new Turn(operations[round], length, Duration.ofMillis(2));
        });
    }
}
