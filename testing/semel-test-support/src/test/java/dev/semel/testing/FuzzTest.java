package dev.semel.testing;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class FuzzTest {
    @Test
    void aCaseThatNeverEndsIsNamed() {
        CountDownLatch testIsOver = new CountDownLatch(1);
        Fuzz.Property endless = fuzz -> {
            testIsOver.await();
            return "";
        };

        try {
            assertThatThrownBy(() -> Fuzz.checkAll(LongStream.of(7), endless, Duration.ofMillis(50)))
                    .hasMessage("-Dsemel.case=7 does not end");
        } finally {
            testIsOver.countDown();
        }
    }

    @Test
    void aCaseThatThrowsIsNamed() {
        Fuzz.Property broken = fuzz -> {
            throw new IllegalStateException("broken");
        };

        assertThatThrownBy(() -> Fuzz.checkAll(LongStream.of(7), broken, Duration.ofMinutes(2)))
                .hasMessageStartingWith("-Dsemel.case=7 failed")
                .hasRootCauseMessage("broken");
    }
}
