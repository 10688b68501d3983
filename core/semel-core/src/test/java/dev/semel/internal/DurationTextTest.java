package dev.semel.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationTextTest {
    @ParameterizedTest
    @CsvSource({"PT0S,0s", "PT1.5S,1500ms", "PT90S,90s", "PT1M,1m", "PT90M,90m", "P1D,24h", "PT49H,49h", "P7D,7d"})
    void aDurationIsWrittenInOneUnitAndReadBack(Duration duration, String text) {
        assertThat(DurationText.format(duration)).isEqualTo(text);
        assertThat(DurationText.parse(text)).contains(duration);
    }

    @Test
    void negativeAndHugeDurationsCanBeWritten() {
        assertThat(DurationText.format(Duration.ofMillis(-5))).isEqualTo("-5ms");
        assertThat(DurationText.format(Duration.ofSeconds(Long.MAX_VALUE, 1))).isEqualTo(Long.MAX_VALUE + "s");
        assertThat(DurationText.format(Duration.ofSeconds(Long.MIN_VALUE, 1))).isEqualTo(Long.MIN_VALUE + "s");
    }

    @Test
    void caseAndSpacesDoNotMatterAndZeroNeedsNoUnit() {
        assertThat(DurationText.parse(" 2 H ")).contains(Duration.ofHours(2));
        assertThat(DurationText.parse("0")).contains(Duration.ZERO);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "30", "-1s", "1.5s", "1m30s", "PT1S", "1234567890123d"})
    void otherTextIsNotADuration(String text) {
        assertThat(DurationText.parse(text)).isEmpty();
    }
}
