package dev.semel.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class ChartTest {

    @Test
    void onlyARatioInBoldGetsABarAndItsLabelStaysText() {
        String chart = Chart.draw("""
                | Benchmark | Case | Against | PostgreSQL | MySQL |
                |---|---|---|---|---|
                | `leased` | one caller | other | 1.77 | |
                | | Semel | <rival> | **2.25** (9,000) | 1.77 |
                """);

        assertThat(chart).contains(">leased<", ">Semel / &lt;rival><", ">2.25<").doesNotContain("1.77");
    }

    @Test
    void theChartInTheDocsShowsTheFiguresOfItsPage() throws IOException {
        assertThat(Path.of("../../docs/performance.svg"))
                .as("Run: java testing/benchmarks/src/main/java/dev/semel/bench/Chart.java")
                .hasContent(Chart.draw(Files.readString(Path.of("../../docs/performance.md"))));
    }
}
