package dev.semel.http.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.testing.Fuzz;
import java.net.http.HttpHeaders;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RetryAfterFuzzTest {
    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");

    @Test
    void everyFormGivesItsWaitAndNoDamageGivesANegativeOne() {
        Fuzz.run(2_000, Set.of("a wait", "none"), fuzz -> {
            Duration wait = Duration.ofSeconds(fuzz.number(30));
            String form = fuzz.oneOf(
                    "%2$d",
                    "%1$ta, %1$td %1$tb %1$tY %1$tT GMT",
                    "%1$tA, %1$td-%1$tb-%1$ty %1$tT GMT",
                    "%1$ta %1$tb %1$2te %1$tT %1$tY");
            String value = String.format(Locale.US, form, NOW.plus(wait).atZone(ZoneOffset.UTC), wait.toSeconds());

            Duration damaged = read(fuzz.mutate(value, "9", "99999", "-", "+", " ", ":", "GMT"));

            assertThat(read(value)).isEqualTo(wait);
            assertThat(damaged.plusDays(1)).isGreaterThanOrEqualTo(Duration.ofDays(1));
            return damaged.isZero() ? "none" : "a wait";
        });
    }

    private static Duration read(String value) {
        return RetryAfter.in(HttpHeaders.of(Map.of("Retry-After", List.of(value)), (name, text) -> true), NOW);
    }
}
