package dev.semel.bench.annotation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.bench.Bench;
import java.util.List;
import org.junit.jupiter.api.Test;

class AnnotationBenchmarkTest {

    private static final String TINY = "annotation --stored 100 --warm-up-rounds 0 --rounds 1 --turn-millis 10";

    @Test
    void aTinyRunComparesEachFormWithSpringIntegration() throws Exception {
        assertThat(rowsOf(TINY + " --on mysql"))
                .containsExactly(
                        "MySQL, 16 callers: Semel, transactional",
                        "MySQL, 16 callers: Semel, transactional, optimistic",
                        "MySQL, 16 callers: unprotected transaction",
                        "MySQL, 64 callers: Semel, leased",
                        "MySQL, 1 caller: Semel, alone");
    }

    @Test
    void onlyTheChosenContendersTakePartAlsoAcrossASlowNetwork() throws Exception {
        assertThat(rowsOf(TINY + " --on postgres --only alone --latency-micros 1000"))
                .containsExactly("PostgreSQL, 1 caller: Semel, alone");
    }

    private static List<String> rowsOf(String command) throws Exception {
        return Bench.run(command.split(" "))
                .lines()
                .filter(line -> line.contains("| Spring Integration"))
                .map(row -> row.split(" ?\\| "))
                .map(cells -> cells[1] + ": " + cells[2])
                .toList();
    }
}
