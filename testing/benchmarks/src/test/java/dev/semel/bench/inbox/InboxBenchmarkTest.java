package dev.semel.bench.inbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.bench.Bench;
import org.junit.jupiter.api.Test;

class InboxBenchmarkTest {

    @Test
    void aTinyRunDoesTheWorkThatItCountsAndLeadsWithItsMainRival() throws Exception {
        String report = Bench.run(
                "inbox",
                "--warm-up-rounds",
                "0",
                "--rounds",
                "1",
                "--turn-millis",
                "10",
                "--stored",
                "10",
                "--on",
                "postgresql");

        assertThat(report.lines().skip(2).findFirst().orElseThrow())
                .startsWith("| PostgreSQL | Semel |")
                .contains("| Spring Integration, a transaction a poll |");
    }
}
