package dev.semel.bench.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.semel.bench.Bench;
import java.util.List;
import org.junit.jupiter.api.Test;

class GatewayBenchmarkTest {
    @Test
    void aShortRunReportsEveryRow() throws Exception {
        String report = Bench.run(
                "gateway", "--stored", "200", "--warm-up-rounds", "0", "--rounds", "1", "--turn-seconds", "1");

        assertThat(report)
                .containsSubsequence(
                        "first requests",
                        "replays",
                        "nginx",
                        "one connection",
                        "1 MiB of JSON",
                        "1 MiB response",
                        "{\"benchmark\":\"gateway\",\"ratio\":");
    }

    @Test
    void aRunFailsIfAKeyArrivedTwiceOrHasNoRecord() {
        GatewayBenchmark.checkArrivals(List.of("a", "b"), 2, 1);

        assertThatIllegalStateException().isThrownBy(() -> GatewayBenchmark.checkArrivals(List.of("a", "a"), 1, 1));
        assertThatIllegalStateException().isThrownBy(() -> GatewayBenchmark.checkArrivals(List.of("a", "b"), 1, 1));
        assertThatIllegalStateException().isThrownBy(() -> GatewayBenchmark.checkArrivals(List.of("a"), 1, 2));
    }
}
