package dev.semel.bench.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.bench.Bench;
import org.junit.jupiter.api.Test;

class RedisBenchmarkTest {

    @Test
    void aTinyRunComparesWithBothRivalsOnBothServersAndStartsWithTheDurableOne() throws Exception {
        String report = Bench.run("redis --stored 100 --warm-up-rounds 0 --rounds 1 --turn-millis 20".split(" "));

        assertThat(report.lines().filter(line -> line.contains("| Semel |")))
                .map(line -> line.split("\\|", -1)[1].strip())
                .containsExactly(
                        "appendfsync always, 64 callers",
                        "appendfsync always, 64 callers",
                        "appendfsync always, 1 caller",
                        "appendfsync always, 1 caller, 1 MiB",
                        "appendfsync everysec, 64 callers",
                        "appendfsync everysec, 64 callers");
        assertThat(report).containsPattern("\\{\"benchmark\":\"redis\",\"ratio\":[0-9.]+}$");
    }
}
