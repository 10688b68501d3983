package dev.semel;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.codec.RejectionCodec;
import dev.semel.store.MemoryStore;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.YearMonth;
import java.util.Arrays;
import java.util.Currency;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RejectionSubclassTest {
    private static final AtomicBoolean STRANGER_RAN = new AtomicBoolean();

    @AutoClose
    private final Semel semel = Semel.builder(MemoryStore.create()).build();

    static class Declined extends Exception {
        Declined(String message) {
            super(message);
        }
    }

    static class NoFunds extends Declined {
        NoFunds(String message) {
            super(message);
        }
    }

    static class Expired extends Declined {
        Expired() {
            super("expired");
        }
    }

    static class Frozen extends Declined {
        Frozen(String account) {
            super(account + " is frozen");
        }
    }

    static class OverLimit extends Declined {
        final BigDecimal limit;
        final int tries;
        final DayOfWeek reset;
        final String note = null;

        OverLimit(BigDecimal limit, int tries, DayOfWeek reset) {
            super("over " + limit);
            this.limit = limit;
            this.tries = tries;
            this.reset = reset;
        }
    }

    static class Flagged extends Declined {
        final Object rules;

        Flagged(Object rules) {
            super("flagged");
            this.rules = rules;
        }
    }

    record Money(BigDecimal amount, Currency currency) {}

    static class Shortfall extends Declined {
        Money missing;
        List<Money> holds;
        Set<DayOfWeek> days;
        Map<String, List<String>> reasons;
        YearMonth month;
        transient String pin;

        Shortfall() {
            super("short");
        }
    }

    static class Stranger extends Exception {
        static {
            STRANGER_RAN.set(true);
        }

        Stranger(String message) {
            super(message);
        }
    }

    static Stream<Declined> rejections() {
        return Stream.of(
                new Declined("no"),
                new NoFunds("\u00ff \u4f59\u989d"),
                new NoFunds(""),
                new Expired(),
                new Frozen("ann"),
                new OverLimit(new BigDecimal("1.50"), 3, DayOfWeek.MONDAY));
    }

    @ParameterizedTest
    @MethodSource("rejections")
    void replaysTheClassThatWasThrownWithItsMessageAndFields(Declined thrown) {
        Throwable replay = replayOf(thrown);

        assertThat(replay).isNotSameAs(thrown).hasSameClassAs(thrown).hasMessage(thrown.getMessage());
        if (thrown instanceof OverLimit) {
            assertThat(replay)
                    .extracting("limit", "tries", "reset")
                    .containsExactly(new BigDecimal("1.50"), 3, DayOfWeek.MONDAY);
        }
    }

    @Test
    void replaysASubclassThatHoldsRecordsAndCollections() {
        Shortfall thrown = new Shortfall();
        thrown.missing = new Money(new BigDecimal("1.50"), Currency.getInstance("EUR"));
        thrown.holds = Arrays.asList(null, new Money(BigDecimal.TEN, null));
        thrown.days = Set.of();
        thrown.reasons = Map.of("a.0", List.of("x", ""));
        thrown.month = YearMonth.of(2026, 1);

        assertThat(replayOf(thrown))
                .isExactlyInstanceOf(Shortfall.class)
                .extracting("missing", "holds", "days", "reasons", "month")
                .containsExactly(thrown.missing, thrown.holds, thrown.days, thrown.reasons, thrown.month);
    }

    @Test
    void neverStoresATransientField() {
        Shortfall thrown = new Shortfall();
        thrown.pin = "4711";

        assertThat(new String(new RejectionCodec<>(Declined.class, Declined::new).encode(thrown), UTF_8))
                .contains("Shortfall")
                .doesNotContain("4711");
    }

    @Test
    void takesNoStoredSizeOnTrust() {
        String stored = String.join("\u00ff", "short", Shortfall.class.getName(), "holds", "2000000000");

        assertThat(new RejectionCodec<>(Declined.class, Declined::new).decode(stored.getBytes(ISO_8859_1)))
                .isExactlyInstanceOf(Declined.class);
    }

    @Test
    void replaysTheDeclaredClassRatherThanASubclassWithAFieldMissing() {
        assertThat(replayOf(new Flagged(List.of("velocity"))))
                .isExactlyInstanceOf(Declined.class)
                .hasMessage("flagged");
    }

    @ParameterizedTest
    @ValueSource(strings = {"dev.semel.RejectionSubclassTest$Stranger", "dev.semel.Renamed", "java.lang.String", ""})
    void neverRunsAStoredClassThatIsNotASubclassOfTheDeclaredOne(String name) throws Exception {
        Declined replay =
                new RejectionCodec<>(Declined.class, Declined::new).decode(("no\u00ff" + name).getBytes(ISO_8859_1));

        assertThat(replay).isExactlyInstanceOf(Declined.class).hasMessage("no");
        assertThat(STRANGER_RAN).isFalse();
    }

    private Throwable replayOf(Declined thrown) {
        Operation<String> pay = semel.operation("pay", Codec.string())
                .rejects(Declined.class, Declined::new)
                .build();
        pay.tryRun(Call.of("k"), attempt -> {
            throw thrown;
        });
        return ((Outcome.Rejected<String>) pay.tryRun(Call.of("k"), attempt -> "ran again")).rejection();
    }
}
