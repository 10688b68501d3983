package dev.semel.cli.shell;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.DurationText;
import dev.semel.testing.Fuzz;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class DurationFuzzTest {
    private static final Map<String, ChronoUnit> UNITS = Map.of(
            "ms", ChronoUnit.MILLIS,
            "s", ChronoUnit.SECONDS,
            "m", ChronoUnit.MINUTES,
            "h", ChronoUnit.HOURS,
            "d", ChronoUnit.DAYS);

    @Test
    void anyTextIsTheDurationThatItSaysOrIsRefused() {
        Fuzz.run(4_000, Set.of("read", "refused"), fuzz -> {
            String text = fuzz.mutate(
                    fuzz.number(40) + fuzz.oneOf("ms", "s", "m", " h", "D"), "0", "9", "-", ".", " ", "m", "s", "1h");
            Optional<Duration> read;
            try {
                read = Optional.of(FlagValues.duration(text));
            } catch (UsageException e) {
                read = Optional.empty();
            }

            assertThat(read).isEqualTo(durationIn(text.strip().toLowerCase(Locale.ROOT)));
            return read.isPresent() ? "read" : "refused";
        });
    }

    @Test
    void aDurationInAnErrorMessageCanBeGivenToAFlag() {
        Fuzz.run(2_000, fuzz -> {
            ChronoUnit unit = UNITS.get(fuzz.oneOf("ms", "s", "m", "h", "d"));
            Duration duration = Duration.of(fuzz.number(unit == ChronoUnit.MILLIS ? 39 : 30), unit);

            assertThat(FlagValues.duration(DurationText.format(duration))).isEqualTo(duration);
        });
    }

    private static Optional<Duration> durationIn(String text) {
        int digits = (int) text.chars().takeWhile(c -> c >= '0' && c <= '9').count();
        String unit = text.equals("0") ? "s" : text.substring(text.startsWith(" ", digits) ? digits + 1 : digits);
        return Optional.ofNullable(UNITS.get(unit))
                .filter(known -> digits >= 1 && digits <= 12)
                .map(known -> Duration.of(Long.parseLong(text.substring(0, digits)), known));
    }
}
