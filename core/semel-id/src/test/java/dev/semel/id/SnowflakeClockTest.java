package dev.semel.id;

import static dev.semel.id.IdException.Reason.CLOCK_BEHIND;
import static dev.semel.id.IdException.Reason.INTERRUPTED;
import static dev.semel.id.Ids.SHORT_WAIT;
import static dev.semel.id.Ids.TIMEOUT;
import static dev.semel.id.Ids.assertRefused;
import static dev.semel.id.Ids.assertRising;
import static dev.semel.id.Ids.assertUnique;
import static dev.semel.id.Ids.draw;
import static dev.semel.id.Ids.inParallel;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.awaitility.Awaitility.await;

import dev.semel.store.MemoryStore;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What one generator does with its clock and its sequence bits, in which no store has a part. */
class SnowflakeClockTest {

    private static final SnowflakeLayout LAYOUT = SnowflakeLayout.classic();

    private final TestClock clock = new TestClock();
    private final Snowflake.Builder builder = Snowflake.fixedWorker(3, 7).clock(clock);

    @Test
    void aClockThatJittersBackWhileTheSequenceOverflowsCostsNeitherOrderNorAWait() {
        // The clock never catches up, so a generator that waited for it would fail.
        Snowflake ids = builder.maxWait(Duration.ofMillis(1)).build();
        AtomicLong calls = new AtomicLong();

        assertRising(draw(
                () -> {
                    long call = calls.incrementAndGet();
                    clock.move(call % 4000 == 0 ? -100 : call % 4000 == 2000 && call > 4000 ? 100 : 0);
                    return ids.next();
                },
                100_000));
    }

    @Test
    void anHourBackIsRefusedAtOnceAndIdsRiseAgainWhenTheClockIsSet() {
        Snowflake ids = builder.maxWait(Duration.ofMinutes(10)).build();
        long before = ids.next();

        clock.move(Duration.ofHours(-1));
        assertThat(assertRefused(CLOCK_BEHIND, ids::next)).contains("2026-03-01T11:00:00Z", "Set the clock");

        clock.move(Duration.ofHours(1));
        assertRising(before, ids.next());
    }

    @Test
    void aStepJustPastTheToleranceIsWaitedOut() throws Exception {
        Snowflake ids = builder.maxWait(TIMEOUT).build();
        long before = ids.next();
        clock.move(Duration.ofSeconds(-6));

        FutureTask<Long> call = new FutureTask<>(ids::next);
        Thread caller = new Thread(call);
        caller.start();
        await().atMost(TIMEOUT).until(() -> caller.getState() == Thread.State.TIMED_WAITING);
        clock.move(Duration.ofSeconds(2));

        assertRising(before, call.get());
    }

    @Test
    void theWaitForAClockThatNeverCatchesUpIsBounded() {
        Snowflake ids = builder.maxWait(SHORT_WAIT).build();
        ids.next();
        clock.move(-5010);

        assertRefused(CLOCK_BEHIND, ids::next);
    }

    @Test
    void aClockThatMovesOnAtEveryReadingDoesNotHoldACallForEver() {
        Instant giveUp = TestClock.START.plusSeconds(10);
        Snowflake ids = builder.clock(() -> {
                    clock.move(1);
                    assertThat(clock.instant()).isBefore(giveUp);
                    return clock.instant();
                })
                .build();

        assertRising(draw(ids::next, 100));
    }

    @Test
    void anInterruptEndsTheWaitAndStaysSet() {
        Snowflake ids = builder.maxWait(TIMEOUT).build();
        ids.next();
        clock.move(Duration.ofSeconds(-6));

        Thread.currentThread().interrupt();
        assertRefused(INTERRUPTED, ids::next);
        assertThat(Thread.interrupted()).isTrue();
    }

    @Test
    void aClockBeforeTheEpochIsRefused() {
        clock.set(Instant.EPOCH);

        assertThat(assertRefused(CLOCK_BEHIND, builder::build)).contains("before the layout's epoch");
    }

    @Test
    void aRightClockIsNeverOvertakenHoweverBusyTheGenerator() {
        try (Snowflake ids =
                Snowflake.fixedWorker(0, 0).layout(SnowflakeLayout.javaScript()).build()) {
            long last = draw(ids::next, 20_000)[19_999];

            assertThat(ids.layout().decode(last).time()).isBeforeOrEqualTo(Instant.now());
        }
    }

    @Test
    void aFixedWorkerThatIsRebuiltAtOnceRepeatsNothing() {
        assertRising(draw(
                () -> {
                    try (Snowflake ids = Snowflake.fixedWorker(0, 0).build()) {
                        return ids.next();
                    }
                },
                100));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void aBusyGeneratorUsesAll4096IdsOfEachSlotInEachMillisecond(int slots) {
        try (Snowflake ids = Snowflake.builder(MemoryStore.create())
                .clock(clock)
                .slots(slots)
                .build()) {
            long[] issued = draw(ids::next, 4096 * slots * 20);

            assertRising(issued);
            List<Long> perMillisecond = List.copyOf(Arrays.stream(issued)
                    .boxed()
                    .collect(groupingBy(id -> LAYOUT.decode(id).time(), TreeMap::new, counting()))
                    .values());
            assertThat(perMillisecond.subList(1, 20)).containsOnly(4096L * slots);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aTrickleOfIdsSpreadsEvenlyOverShards(int perMillisecond) {
        for (SnowflakeLayout layout : List.of(LAYOUT, SnowflakeLayout.javaScript())) {
            Snowflake ids =
                    Snowflake.fixedWorker(0, 1).layout(layout).clock(clock).build();
            AtomicLong calls = new AtomicLong();

            assertSpreadEvenly(1000, () -> {
                clock.move(calls.getAndIncrement() % perMillisecond == 0 ? 1 : 0);
                return ids.next();
            });
        }
    }

    @Test
    void aTableThatGetsEverySecondIdSpreadsEvenlyToo() {
        Snowflake ids = builder.build();

        assertSpreadEvenly(4000, () -> {
            clock.move(1);
            ids.next();
            return ids.next();
        });
    }

    @Test
    void generatorsThatIssueOneIdEachReachEveryShard() {
        assertThat(Arrays.stream(draw(() -> builder.build().next() % 4, 120)).distinct())
                .hasSize(4);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void threadsSeeOneRisingOrderWhateverTheClockDoes(long seed) throws Exception {
        try (Snowflake ids = Snowflake.builder(MemoryStore.create())
                .clock(clock)
                .clockTolerance(Duration.ofMinutes(5))
                .maxWait(TIMEOUT)
                .slots((int) seed)
                .build()) {
            AtomicLong highestReturned = new AtomicLong();

            assertUnique(inParallel(4, thread -> {
                Random random = new Random(seed * 10 + thread);
                return IntStream.range(0, 100_000)
                        .mapToLong(call -> {
                            clock.move(random.nextInt(500) == 0 ? random.nextInt(-100, 120) : 0);
                            long before = highestReturned.get();
                            long id = ids.next();
                            assertRising(before, id);
                            highestReturned.accumulateAndGet(id, Math::max);
                            return id;
                        })
                        .toArray();
            }));
        }
    }

    private static void assertSpreadEvenly(int count, LongSupplier generator) {
        long[] ids = draw(generator, count);
        for (int shards : new int[] {2, 4, 16}) {
            Map<Long, Long> buckets = Arrays.stream(ids).boxed().collect(groupingBy(id -> id % shards, counting()));
            assertThat(buckets.values())
                    .hasSize(shards)
                    .allSatisfy(size -> assertThat(size).isCloseTo(count / shards, withinPercentage(10)));
        }
    }
}
