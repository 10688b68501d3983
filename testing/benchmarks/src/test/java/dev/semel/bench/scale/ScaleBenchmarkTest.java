package dev.semel.bench.scale;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.bench.Bench;
import org.junit.jupiter.api.Test;

class ScaleBenchmarkTest {

    @Test
    void aTinyRunAccountsForBothTablesAndReportsBytesAndHeap() throws Exception {
        String output = Bench.run("scale", "--records", "10000", "--rounds", "1", "--turn-millis", "100");

        assertThat(output)
                .containsPattern("\n10,000 records: [1-9][0-9,]* calls made")
                .containsPattern("\n1,000 records: [1-9][0-9,]* calls made")
                .containsPattern("\"ratio\":[0-9.]+,.*\"bytes_a_record\":[1-9].*\"heap_mib_last\":[1-9][0-9.]*}$");
    }
}
