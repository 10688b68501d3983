package dev.semel.bench.leased;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.bench.Bench;
import org.junit.jupiter.api.Test;

class LeasedBenchmarkTest {

    @Test
    void aTinyRunHoldsSemelAgainstEveryPeerWithSpringIntegrationOnPostgresqlFirst() throws Exception {
        String output = Bench.run(
                "leased --stored 100 --trial-rounds 1 --warm-up-rounds 0 --rounds 1 --turn-millis 10".split(" "));

        assertThat(output.lines().filter(line -> line.contains("| Semel |")))
                .map(row -> row.split(" ?\\| "))
                .map(cells -> cells[1] + ": " + cells[5].split(",", -1)[0])
                .containsExactly(
                        "PostgreSQL, 64 callers: Spring Integration",
                        "PostgreSQL, 64 callers: Camel",
                        "PostgreSQL, 64 callers: DBOS",
                        "PostgreSQL, 1 caller: Spring Integration",
                        "MySQL, 64 callers: Spring Integration",
                        "MySQL, 64 callers: Camel",
                        "MySQL, 1 caller: Spring Integration");
        assertThat(output).containsPattern("\\{\"benchmark\":\"leased\",\"ratio\":[0-9.]+}$");
    }
}
