package dev.semel.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BenchTest {

    @Test
    void aTinyRunReportsEveryKeyOnBothDatabasesAndEndsInJson() throws Exception {
        List<String> lines = Bench.parse(List.of("primary-keys", "--rows", "30000", "--seconds", "1"))
                .run()
                .lines()
                .toList();

        assertThat(lines)
                .filteredOn(line -> line.matches("\\| (MySQL|PostgreSQL) \\| (UUIDv[47]|Snowflake) \\| [1-9].*"))
                .hasSize(6);
        assertThat(lines).anyMatch(line -> line.matches("MySQL .* a buffer of 32 MiB\\."));
        assertThat(lines.get(lines.size() - 1))
                .matches("\\{\"benchmark\":\"primary-keys\",\"ratio\":[0-9.]+(,\"[\\w.]+\":[1-9][0-9.]*){14}}");
    }

    @Test
    void theJsonRatioIsThatOfTheFirstRowRoundedDown() {
        Report report = new Report("Who", "Ratio");
        report.row(List.of("first"), 1.509);
        report.row(List.of("second"), 9);

        assertThat(report.render("sample"))
                .startsWith("| Who | Ratio |\n|---|---|\n| first | 1.50 |\n")
                .endsWith("\n{\"benchmark\":\"sample\",\"ratio\":1.5}");
    }

    @Test
    void samplesGiveTheirMedianSpreadAndPercentiles() {
        Samples samples = new Samples(IntStream.rangeClosed(1, 200).mapToDouble(i -> 10 * (201 - i)));

        assertThat(samples.withSpread()).isEqualTo("1,005 (10 to 2,000)");
        assertThat(samples.percentile(99)).isEqualTo(1980);
    }

    @Test
    void aWrongCommandLineIsRefusedWithItsCause() {
        refused("Name one of the benchmarks");
        refused("Name one of the benchmarks", "nothing");
        refused("has no option --size", "primary-keys", "--size", "1");
        refused("--seconds takes a whole number from 1 to 7200", "primary-keys", "--seconds", "0");
        refused("--rows takes a whole number", "primary-keys", "--rows");
    }

    private static void refused(String message, String... words) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Bench.parse(List.of(words)))
                .withMessageContaining(message);
    }
}
