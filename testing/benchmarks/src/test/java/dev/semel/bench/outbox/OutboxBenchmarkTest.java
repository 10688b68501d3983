package dev.semel.bench.outbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.bench.Bench;
import org.junit.jupiter.api.Test;

class OutboxBenchmarkTest {

    @Test
    void aTinyRunDoesTheWorkThatItCountsAndLeadsWithItsMainRival() throws Exception {
        String report =
                Bench.run("outbox", "--warm-up-rounds", "0", "--rounds", "1", "--backlog", "100", "--on", "postgresql");

        assertThat(report.lines().skip(2).findFirst().orElseThrow())
                .startsWith("| PostgreSQL | Semel |")
                .contains("| bare producer |");
    }
}
