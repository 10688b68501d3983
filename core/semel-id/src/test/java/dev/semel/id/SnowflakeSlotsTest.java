package dev.semel.id;

import static dev.semel.id.IdException.Reason.LAYOUT_CHANGED;
import static dev.semel.id.IdException.Reason.NO_FREE_SLOT;
import static dev.semel.id.IdException.Reason.STORE_UNAVAILABLE;
import static dev.semel.id.Ids.SHORT_WAIT;
import static dev.semel.id.Ids.TIMEOUT;
import static dev.semel.id.Ids.assertRefused;
import static dev.semel.id.Ids.assertRising;
import static dev.semel.id.Ids.assertUnique;
import static dev.semel.id.Ids.draw;
import static dev.semel.id.Ids.eventually;
import static dev.semel.id.Ids.inParallel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;

import dev.semel.store.LeaseStore.Grant;
import dev.semel.store.MemoryStore;
import dev.semel.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How generators find, keep and give up slots, on a store whose clock the test controls too. */
class SnowflakeSlotsTest {

    private static final Duration LEASE = Duration.ofMinutes(10);
    private static final SnowflakeLayout CLASSIC = SnowflakeLayout.classic();
    private static final SnowflakeLayout FOUR_SLOTS = SnowflakeLayout.of(CLASSIC.epoch(), 41, 0, 2, 6);

    private final TestClock clock = new TestClock();
    private final TestClock storeClock = new TestClock();
    private final Store store = MemoryStore.builder().clock(storeClock).build();
    private final StoreLink link = new StoreLink(store);
    private final List<Snowflake> started = new CopyOnWriteArrayList<>();

    @AfterEach
    void closeGenerators() {
        started.forEach(Snowflake::close);
    }

    @Test
    void theLastOf1024SlotsIsFoundInAFewRoundTrips() {
        for (int slot = 0; slot < 1023; slot++) {
            acquire(slot);
        }
        link.delayReplies(() -> 40);

        long id = start(node(link.store()).layout(CLASSIC)).next();

        assertThat(CLASSIC.decode(id)).extracting("dataCentre", "worker").containsExactly(31, 31);
        // 24, unless the machine stalls in the middle of a batch.
        assertThat(link.roundTrips()).isLessThan(64);
    }

    @Test
    void slotsThatASearchPassedOverAreFreeAgain() {
        acquire(0);

        assertThat(workerOf(start(node(store)))).isEqualTo(1);
        assertThat(acquire(2)).isPresent();
    }

    @Test
    void aGeneratorThatCannotGetAllItsSlotsKeepsNone() {
        acquire(1);

        assertRefused(NO_FREE_SLOT, node(store).slots(4).maxWait(SHORT_WAIT)::build);
        assertThat(start(node(store).slots(3)).next()).isPositive();
    }

    @Test
    void slotsAcquiredWithoutAnAnswerAreFreedAgain() {
        link.loseRepliesTo("acquire");

        assertRefused(STORE_UNAVAILABLE, node(link.store()).slots(4).maxWait(SHORT_WAIT)::build);
        assertThat(start(node(store).slots(4).maxWait(SHORT_WAIT)).next()).isPositive();
    }

    @Test
    void timeReservedWithoutAnAnswerIsHandedBack() {
        link.loseRepliesTo("renew");

        assertRefused(STORE_UNAVAILABLE, node(link.store()).slots(4).maxWait(SHORT_WAIT)::build);
        assertThat(start(node(store).slots(4).maxWait(SHORT_WAIT)).next()).isPositive();
    }

    @Test
    void aLateCopyOfAnAcquisitionDoesNotLetItsNodeHandBackAnotherHoldersTime() {
        Snowflake cutOff = start(node(link.store()).maxWait(SHORT_WAIT));
        link.cut();
        clock.move(LEASE.plusMillis(1));
        await().atMost(TIMEOUT)
                .until(() -> assertRefused(STORE_UNAVAILABLE, cutOff::next).contains("cut off"));
        storeClock.move(LEASE);
        long[] between = drawAndClose(start(node(store)));

        link.repeatAcquisitions(LEASE);
        link.restore();
        cutOff.close();

        assertUnique(List.of(between, drawAndClose(start(node(store)))));
    }

    @Test
    void dataCentresWithAStoreEachStayApart() {
        Snowflake east = start(node(store).layout(CLASSIC).dataCentre(4));
        Snowflake west = start(node(MemoryStore.create()).layout(CLASSIC).dataCentre(5));

        assertThat(CLASSIC.decode(east.next()).dataCentre()).isEqualTo(4);
        assertThat(CLASSIC.decode(west.next()).dataCentre()).isEqualTo(5);
    }

    @Test
    void aNodeWithAClockAYearAheadSpoilsOnlyOneSlotHoweverOftenItRestarts() {
        TestClock ahead = TestClock.at(TestClock.START.plus(Duration.ofDays(365)));
        for (int restart = 0; restart < 20; restart++) {
            StoreLink own = new StoreLink(store);
            Snowflake wrong = start(node(own.store()).clock(ahead));
            wrong.next();
            if (restart % 2 == 0) {
                own.cut();
                storeClock.move(LEASE);
                ahead.move(LEASE);
            }
            wrong.close();
        }

        long id = start(node(store).slots(3).maxWait(SHORT_WAIT)).next();

        assertThat(FOUR_SLOTS.decode(id)).extracting("time", "worker").containsExactly(clock.instant(), 1);
    }

    @Test
    void aClockThatLeapsPastTheReservationGetsANewOneAtOnce() {
        Snowflake ids = start(node(store));

        clock.move(Duration.ofDays(1));

        assertThat(FOUR_SLOTS.decode(ids.next()).time()).isEqualTo(clock.instant());
    }

    @Test
    void idsKeepRisingOnALowerSlotAfterTheFirstIsLost() {
        acquire(0);
        Snowflake ids = start(node(store));
        long before = ids.next();

        storeClock.move(LEASE);
        acquire(1);
        clock.move(LEASE.plusMillis(1));
        long after = ids.next();

        assertThat(LongStream.of(before, after).map(id -> FOUR_SLOTS.decode(id).worker()))
                .containsExactly(1L, 0L);
        assertRising(before, after);
    }

    @Test
    void anIdleGeneratorKeepsRenewingAlsoAfterAFailure() {
        eventually(() -> start(node(link.store()).lease(Duration.ofMillis(100))));
        link.loseRepliesTo("renew");
        awaitRenewals(2);
        link.restore();
        storeClock.move(LEASE);
        awaitRenewals(2);

        assertThat(acquire(0)).isEmpty();
    }

    @Test
    void anOutageIsRiddenOutWithinTheReservationAndTheWaitBeyondItIsBounded() {
        Snowflake ids = start(node(link.store()).maxWait(SHORT_WAIT));
        link.cut();

        clock.move(LEASE);
        long last = ids.next();
        clock.move(1);
        assertRefused(STORE_UNAVAILABLE, ids::next);

        link.restore();
        assertRising(last, eventually(ids::next));
    }

    @Test
    void aGeneratorThatIsClosedUnderLoadIssuesNothingThatItsSuccessorRepeats() throws Exception {
        List<long[]> ids = new ArrayList<>();
        for (int round = 0; round < 20; round++) {
            Snowflake generator = start(node(store).clockTolerance(Duration.ofMinutes(5)));
            ids.addAll(inParallel(3, thread -> drawUntilClosed(generator, thread == 0)));
            assertThatIllegalStateException().isThrownBy(generator::next).withMessageContaining("closed");
        }

        assertUnique(ids);
    }

    @Test
    void closingEndsTheRenewalThread() {
        Snowflake ids = start(node(store));
        assertThat(renewalThreads()).isPositive();

        ids.close();

        await().atMost(TIMEOUT).until(() -> renewalThreads() == 0);
    }

    @Test
    void theStoredFormatNeverChanges() {
        try (Snowflake ids = start(node(store).layout(CLASSIC))) {
            ids.next();
        }

        // 36,676,800,000 ms since the epoch and 600,000 more reserved; those 600,000 handed back.
        assertThat(acquire(0).orElseThrow().mark()).isEqualTo(36_677_400_000L << 20 | 600_000);
        assertThat(pin("layout", 0)).isEqualTo(1_41_05_05_12);
        assertThat(pin("epoch", 0)).isEqualTo(1_735_689_600_000L);
    }

    @Test
    void aNewerStoredFormatIsRefused() {
        pin("layout", 2_41_05_05_12);

        assertThat(assertRefused(LAYOUT_CHANGED, node(store).layout(CLASSIC)::build))
                .contains("format 2", "Upgrade");
    }

    /** Every node thinks that it holds its slots for the whole test, while the store gives them away at random. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void noHistoryOfStartsStopsFaultsAndClockStepsRepeatsAnId(long seed) {
        record Node(StoreLink link, Snowflake ids, LongStream.Builder issued) {}
        Random random = new Random(seed);
        List<Node> nodes = new ArrayList<>();
        for (int step = 0; step < 600; step++) {
            Node node = nodes.isEmpty() ? null : nodes.get(Math.max(0, nodes.size() - 1 - random.nextInt(4)));
            try {
                switch (node == null ? 0 : random.nextInt(12)) {
                    case 0, 1 -> {
                        StoreLink own = new StoreLink(store);
                        Snowflake ids = start(node(own.store())
                                .slots(random.nextInt(1, 3))
                                .clockTolerance(Duration.ofMinutes(5))
                                .maxWait(Duration.ofMillis(2)));
                        nodes.add(new Node(own, ids, LongStream.builder()));
                    }
                    case 2 -> node.ids().close();
                    case 3 -> node.link().loseRepliesTo("renew");
                    case 4 -> storeClock.move(LEASE);
                    // Whole leases, give or take a tick or two, bring the nodes to the edges of each other's times.
                    case 5 -> clock.move(LEASE.multipliedBy(random.nextInt(-1, 3)));
                    case 6 -> clock.move(random.nextInt(-2, 3));
                    default -> LongStream.generate(node.ids()::next).limit(70).forEach(node.issued());
                }
            } catch (IdException | IllegalStateException refusal) {
                assertThat(refusal).hasMessageMatching(".*(clock|store|slots|closed).*");
            }
        }

        List<long[]> ids = nodes.stream().map(n -> n.issued().build().toArray()).toList();
        ids.forEach(Ids::assertRising);
        assertUnique(ids);
        assertThat(ids).filteredOn(issued -> issued.length > 0).hasSizeGreaterThan(10);
    }

    private static long[] drawUntilClosed(Snowflake generator, boolean closes) {
        if (closes) {
            return drawAndClose(generator);
        }
        LongStream.Builder issued = LongStream.builder();
        assertThatIllegalStateException()
                .isThrownBy(() -> LongStream.generate(generator::next).forEach(issued));
        return issued.build().toArray();
    }

    private static long[] drawAndClose(Snowflake generator) {
        try (generator) {
            return draw(generator::next, 200);
        }
    }

    private static long renewalThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().equals("semel-snowflake"))
                .count();
    }

    private void awaitRenewals(int more) {
        int wanted = link.renewals() + more;
        await().atMost(TIMEOUT).until(() -> link.renewals() >= wanted);
    }

    private Optional<Grant> acquire(int slot) {
        return store.leases()
                .acquire("snowflake/default/" + slot, slot, LEASE)
                .toCompletableFuture()
                .join();
    }

    private long pin(String what, long value) {
        return store.counters()
                .initialize("snowflake/default/" + what, value)
                .toCompletableFuture()
                .join();
    }

    private static int workerOf(Snowflake ids) {
        return ids.layout().decode(ids.next()).worker();
    }

    private Snowflake.Builder node(Store via) {
        return Snowflake.builder(via)
                .layout(FOUR_SLOTS)
                .clock(clock)
                .lease(LEASE)
                .maxWait(TIMEOUT);
    }

    private Snowflake start(Snowflake.Builder builder) {
        Snowflake generator = builder.build();
        started.add(generator);
        return generator;
    }
}
