package dev.semel.bench.listener;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.bench.Bench;
import org.junit.jupiter.api.Test;

class ListenerBenchmarkTest {

    @Test
    void aTinyRunDoesTheWorkThatItCountsAndLeadsWithItsMainRival() throws Exception {
        String report =
                Bench.run("listener --warm-up-rounds 0 --rounds 1 --stored 10 --backlog 30 --on postgresql".split(" "));

        assertThat(report.lines().skip(2).findFirst().orElseThrow())
                .startsWith("| PostgreSQL | Semel, single, small |")
                .contains("| Spring Integration, single, small |");
    }
}
