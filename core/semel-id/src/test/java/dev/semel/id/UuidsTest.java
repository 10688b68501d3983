package dev.semel.id;

import static dev.semel.id.Ids.inParallel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class UuidsTest {

    private static final long RANDOM_BITS = (1L << 58) - 1;

    private final TestClock clock = new TestClock();
    private final Supplier<UUID> generator = Uuids.v7Generator(clock);

    @Test
    void aVersion7UuidHasTheFieldsOfTheRfc() {
        clock.set(Instant.parse("2022-02-22T19:22:22Z"));

        assertThat(Stream.generate(generator).limit(1000).map(UUID::toString))
                .allMatch(text -> text.matches("017f22e2-79b0-7[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}"));
        assertThat(Uuids.timeOf(generator.get())).isEqualTo(clock.instant());
    }

    @Test
    void theSharedGeneratorFollowsTheSystemClock() {
        Instant before = Instant.now().minusMillis(1);

        assertThat(Uuids.timeOf(Uuids.v7())).isBetween(before, Instant.now());
    }

    @Test
    void aVersion4UuidHasNoTime() {
        UUID token = Uuids.v4();

        assertThat(token.version()).isEqualTo(4);
        assertThatIllegalArgumentException().isThrownBy(() -> Uuids.timeOf(token));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Uuids.timeOf(UUID.fromString("017f22e2-79b0-7000-0000-000000000000")));
    }

    @Test
    void uuidsRiseAsValuesAndAsTextThroughStepsBackAndAFullCounter() {
        UUID last = generator.get();
        for (Duration step : List.of(Duration.ofMillis(-100), Duration.ofHours(-1), Duration.ofHours(2))) {
            clock.move(step);
            for (int i = 0; i < 70_000; i++) {
                UUID next = generator.get();
                assertThat(next.compareTo(last) > 0 && next.toString().compareTo(last.toString()) > 0)
                        .as("%s after %s", next, last)
                        .isTrue();
                last = next;
            }
        }
        assertThat(Uuids.timeOf(last))
                .isBetween(clock.instant(), clock.instant().plusMillis(1));
    }

    @Test
    void threadsSeeOneRisingOrderWhateverTheClockDoes() throws Exception {
        AtomicReference<UUID> highestReturned = new AtomicReference<>(generator.get());

        List<Long> outOfOrder = inParallel(4, thread -> {
            Random random = new Random(thread);
            return IntStream.range(0, 100_000)
                    .filter(call -> {
                        clock.move(random.nextInt(20) == 0 ? random.nextInt(-2, 4) : 0);
                        UUID before = highestReturned.get();
                        UUID uuid = generator.get();
                        highestReturned.accumulateAndGet(uuid, (a, b) -> a.compareTo(b) > 0 ? a : b);
                        return uuid.compareTo(before) <= 0;
                    })
                    .count();
        });

        assertThat(outOfOrder).containsOnly(0L);
    }

    @Test
    void eachOfTheLast58BitsDiffersFromTheNeighboursHalfTheTime() {
        int[] changes = new int[58];
        long last = generator.get().getLeastSignificantBits();
        for (int i = 0; i < 40_000; i++) {
            long next = generator.get().getLeastSignificantBits();
            for (int bit = 0; bit < changes.length; bit++) {
                changes[bit] += (int) ((next ^ last) >>> bit & 1);
            }
            last = next;
        }

        // Ten standard deviations each way.
        assertThat(IntStream.of(changes)).allSatisfy(count -> assertThat(count).isBetween(19_000, 21_000));
    }

    @Test
    void noRandomBitsRepeatAcrossThreadsGeneratorsOrSeeds() throws Exception {
        Ids.assertUnique(inParallel(4, thread -> {
            TestClock own = new TestClock();
            Supplier<UUID> uuids = Uuids.v7Generator(own);
            return Ids.draw(
                    () -> {
                        own.move(1);
                        return uuids.get().getLeastSignificantBits() & RANDOM_BITS;
                    },
                    20_000);
        }));
    }

    @Test
    void aClockBeyondAllReasonIsRefusedAndLeavesNoTrace() {
        clock.set(Instant.parse("7000-01-01T00:00:00Z"));
        Ids.assertRefused(IdException.Reason.EXHAUSTED, generator::get);

        clock.set(TestClock.START);
        assertThat(Uuids.timeOf(generator.get())).isEqualTo(TestClock.START);
    }
}
