package dev.semel.bench.locks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.bench.Bench;
import org.junit.jupiter.api.Test;

class LocksBenchmarkTest {

    @Test
    void aTinyRunHasThreeRowsForEachServer() throws Exception {
        String report = Bench.run("locks --warm-up-rounds 0 --rounds 1 --turn-millis 10".split(" "));

        assertThat(report.lines().filter(line -> line.contains("| Semel |")))
                .map(line -> line.split("[ ,]", -1)[1])
                .containsExactly("PostgreSQL", "PostgreSQL", "PostgreSQL", "Redis", "Redis", "Redis");
    }
}
