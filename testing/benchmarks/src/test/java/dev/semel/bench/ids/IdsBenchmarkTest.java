package dev.semel.bench.ids;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.bench.Bench;
import org.junit.jupiter.api.Test;

class IdsBenchmarkTest {

    @Test
    void aTinyRunStartsWithTheSequenceOnTwoThreads() throws Exception {
        assertThat(Bench.run("ids", "--rows", "1", "--rounds", "1", "--turn-millis", "30"))
                .containsPattern("\\|\n\\| 2 \\| Semel sequence \\| [1-9].* CosId segment chain \\| [1-9]")
                .containsPattern("\\{\"benchmark\":\"ids\",\"ratio\":[0-9.]+}$");
    }
}
