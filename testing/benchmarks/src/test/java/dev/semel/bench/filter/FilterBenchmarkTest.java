package dev.semel.bench.filter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.bench.Bench;
import org.junit.jupiter.api.Test;

class FilterBenchmarkTest {

    @Test
    void aTinyRunComparesEachLoadWithSpringIntegration() throws Exception {
        String report = Bench.run("filter --callers 2 --warm-up-rounds 0 --rounds 1 --turn-millis 10".split(" "));

        assertThat(report.lines().filter(row -> row.contains("| Spring Integration")))
                .map(row -> row.split(" ?\\| ", -1)[2])
                .containsExactly(
                        "Semel, leased",
                        "Semel, transactional",
                        "Semel, replays",
                        "Semel, 1 MiB of JSON",
                        "Semel, 1 MiB upload",
                        "Semel, form",
                        "Semel, 1 MiB form");
    }
}
