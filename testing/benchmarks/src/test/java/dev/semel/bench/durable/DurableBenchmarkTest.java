package dev.semel.bench.durable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.bench.Bench;
import org.junit.jupiter.api.Test;

class DurableBenchmarkTest {

    @Test
    void aTinyRunHoldsSemelAgainstDbosWithManyDurableCallersFirst() throws Exception {
        String output = Bench.run(
                "durable --stored 100 --trial-rounds 1 --warm-up-rounds 0 --rounds 1 --turn-millis 10".split(" "));

        assertThat(output.lines().filter(line -> line.contains("| DBOS, pool of ")))
                .map(row -> row.split(" ?\\| "))
                .map(cells -> cells[1] + ": " + cells[2])
                .containsExactly(
                        "PostgreSQL, 64 callers: Semel, durable",
                        "PostgreSQL, 64 callers: Semel, stepped",
                        "PostgreSQL, 1 caller: Semel, durable",
                        "PostgreSQL, 4 callers, 10000 items: Semel, durable");
        assertThat(output).containsPattern("\\{\"benchmark\":\"durable\",\"ratio\":[0-9.]+}$");
    }
}
