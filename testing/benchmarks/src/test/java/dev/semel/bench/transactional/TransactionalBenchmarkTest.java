package dev.semel.bench.transactional;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.bench.Bench;
import org.junit.jupiter.api.Test;

class TransactionalBenchmarkTest {

    @Test
    void aTinyRunDoesTheWorkThatItCountsAndLeadsWithItsMainRival() throws Exception {
        String report = Bench.run(
                "transactional",
                "--warm-up-rounds",
                "0",
                "--rounds",
                "1",
                "--turn-millis",
                "10",
                "--stored",
                "10",
                "--threads",
                "2",
                "--connections",
                "3");

        assertThat(report.lines().skip(2).findFirst().orElseThrow())
                .startsWith("| PostgreSQL | Semel |")
                .contains("| Spring Integration |");
    }
}
