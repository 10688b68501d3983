package dev.semel.internal;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BackOffTest {
    @Test
    void pausesDoubleUpToTheMaximum() {
        assertThat(IntStream.range(0, 5).mapToObj(n -> BackOff.doubled(ofSeconds(1), ofSeconds(5), n)))
                .containsExactly(ofSeconds(1), ofSeconds(2), ofSeconds(4), ofSeconds(5), ofSeconds(5));
    }

    @Test
    void manyDoublingsDoNotOverflow() {
        for (int times : new int[] {62, 63, 64, 65, Integer.MAX_VALUE}) {
            assertThat(BackOff.doubled(ofNanos(1), ofDays(365), times)).isEqualTo(ofDays(365));
            assertThat(BackOff.doubled(ZERO, ofDays(365), times)).isZero();
        }
    }

    @Test
    void jitterShortensAPauseByUpToHalf() {
        Random random = new Random(1);

        List<Duration> pauses = IntStream.range(0, 2000)
                .mapToObj(n -> BackOff.withJitter(ofSeconds(8), random))
                .distinct()
                .toList();

        assertThat(pauses)
                .hasSizeGreaterThan(1900)
                .allSatisfy(pause -> assertThat(pause).isBetween(ofSeconds(4), ofSeconds(8)));
    }
}
