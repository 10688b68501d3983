package dev.semel.http.client;

import static dev.semel.http.client.ScriptedServer.answer;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpHeaders;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetryScheduleTest extends ClientFixture {
    @Test
    void pausesDoubleUpToTheLongestAndTriesStopAtTheLimit() {
        server.plays(answer(429));

        builder().backOff(ofSeconds(1), ofSeconds(8)).maxTries(7).build().send(server.post());

        int[] ceilings = {1000, 2000, 4000, 8000, 8000, 8000};
        assertThat(server.received).hasSize(7);
        assertThat(pauses).hasSameSizeAs(ceilings);
        for (int i = 0; i < ceilings.length; i++) {
            assertThat(pauses.get(i)).isBetween(ofMillis(ceilings[i] / 2), ofMillis(ceilings[i]));
        }
    }

    @Test
    void noTryStartsInTheLastTenthOfTheDeadline() {
        server.plays(answer(429));

        failure(builder().deadline(ofSeconds(100)).build().send(server.post()));

        assertThat(paused()).isBetween(ofSeconds(85), ofSeconds(90));
    }

    @Test
    void retryAfterIsWaitedForOnceByTheServersClock() {
        server.plays(
                answer(429, "", "Retry-After: 7"),
                ScriptedServer.HANG_UP,
                answer(503, "", "Date: Mon, 01 Jan 2001 00:00:00 GMT", "Retry-After: Mon, 01 Jan 2001 00:00:20 GMT"),
                answer(201));

        success(builder().backOff(ofMillis(1), ofMillis(1)).build().send(server.post()));

        assertThat(pauses).extracting(Duration::toSeconds).containsExactly(7L, 0L, 20L);
    }

    @Test
    void aRetryAfterBeyondTheDeadlineEndsTheCallAtOnce() {
        server.plays(answer(429, "", "Retry-After: 99999999999999999999999"));

        assertThat(failure(client().send(server.post())).toString()).contains("429", "deadline");
        assertThat(pauses).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            120                             | 120
            007                             | 7
            2.5                             | 3
            2.000                           | 2
            .001                            | 1
            Tue, 06 Jan 2026 08:00:30 GMT   | 30
            Tuesday, 06-Jan-26 08:00:30 GMT | 30
            Tue Jan  6 08:00:30 2026        | 30
            Tue, 06 Jan 2026 07:00:00 GMT   | 0
            -5                              | 0
            soon                            | 0
            """)
    void retryAfterIsReadInEveryFormAndOtherwiseIgnored(String value, long seconds) {
        HttpHeaders headers = HttpHeaders.of(Map.of("retry-after", List.of(value)), (name, text) -> true);

        assertThat(RetryAfter.in(headers, Instant.parse("2026-01-06T08:00:00Z")))
                .hasSeconds(seconds);
    }
}
