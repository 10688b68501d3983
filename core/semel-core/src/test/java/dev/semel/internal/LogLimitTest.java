package dev.semel.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LogLimitTest {
    @Test
    void onlyTheFirstLinesOfAPeriodAreAllowed() {
        assertThat(Stream.generate(new LogLimit(2)::allows).limit(4)).containsExactly(true, true, false, false);
    }
}
