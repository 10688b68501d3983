package dev.semel.kafka.internal.consumer;

import static dev.semel.Verdict.Kind.FAILED;
import static dev.semel.Verdict.Kind.KEY_REUSED;
import static dev.semel.Verdict.Kind.WAIT;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.slf4j.helpers.NOPLogger;

class RetryStateTest {
    private final Exception cause = new IllegalStateException("planted");
    private final RetryState retries =
            new RetryState(new RetryPolicy(3, Duration.ofHours(1), Duration.ofHours(8)), NOPLogger.NOP_LOGGER);

    @Test
    void aFailingMessageWaitsLongerEachTimeAndIsGivenUpOnItsLastTry() {
        assertThat(retries.scheduleRetry(FAILED, cause, "a")).isTrue();
        assertThat(timeUntilDue()).isBetween(Duration.ofMinutes(30), Duration.ofHours(1));
        assertThat(retries.scheduleRetry(FAILED, cause, "a")).isTrue();
        assertThat(timeUntilDue()).isBetween(Duration.ofMinutes(90), Duration.ofHours(2));
        assertThat(retries.giveUpCause()).isNull();

        assertThat(retries.scheduleRetry(FAILED, cause, "a")).isFalse();
        assertThat(retries.giveUpCause()).isSameAs(cause);
    }

    @Test
    void waitingUsesNoTry() {
        for (int i = 0; i < 100; i++) {
            assertThat(retries.scheduleRetry(WAIT, cause, "a")).isTrue();
        }

        assertThat(retries.hasFailed()).isFalse();
        assertThat(timeUntilDue()).isLessThanOrEqualTo(Duration.ofSeconds(2));
    }

    @Test
    void aReusedIdIsGivenUpAtOnce() {
        assertThat(retries.scheduleRetry(KEY_REUSED, cause, "a")).isFalse();
        assertThat(retries.giveUpCause()).isSameAs(cause);
    }

    private Duration timeUntilDue() {
        return Duration.ofNanos(retries.nanosUntilDue());
    }
}
