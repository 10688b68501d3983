package dev.semel.bench.large;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.bench.Bench;
import org.junit.jupiter.api.Test;

class LargeBenchmarkTest {

    @Test
    void aTinyRunComparesEachLoadWithSpringIntegration() throws Exception {
        String report = Bench.run("large --callers 2 --warm-up-rounds 0 --rounds 1 --turn-millis 10".split(" "));

        assertThat(report.lines().filter(row -> row.contains("| Spring Integration")))
                .map(row -> row.split(" ?\\| ", -1)[2])
                .containsExactly(
                        "Semel, large argument",
                        "Semel, large result",
                        "Semel, large result, transactional",
                        "Semel, large result, replays");
    }
}
