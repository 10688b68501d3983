package dev.semel.id;

import static dev.semel.id.IdException.Reason.CLOCK_BEHIND;
import static dev.semel.id.IdException.Reason.EXHAUSTED;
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

import dev.semel.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SnowflakeOnEveryStoreTest extends OnEveryStore {

    /** No test lasts a third of this, so only a test decides when such a lease is renewed or runs out. */
    private static final Duration LEASE = Duration.ofMinutes(10);

    private static final SnowflakeLayout CLASSIC = SnowflakeLayout.classic();
    private static final SnowflakeLayout ONE_SLOT = SnowflakeLayout.of(CLASSIC.epoch(), 41, 0, 0, 12);
    private static final SnowflakeLayout FOUR_SLOTS = SnowflakeLayout.of(CLASSIC.epoch(), 41, 0, 2, 12);

    private final TestClock clock = new TestClock();
    private final List<Snowflake> started = new CopyOnWriteArrayList<>();

    @AfterEach
    void closeGenerators() {
        started.forEach(Snowflake::close);
    }

    @Test
    void eightIdenticalContainersGetDistinctWorkers() throws Exception {
        List<long[]> ids = inParallel(8, container -> draw(start(node(store(), CLASSIC))::next, 10_000));

        assertThat(ids.stream().map(batch -> CLASSIC.decode(batch[0])).map(p -> List.of(p.dataCentre(), p.worker())))
                .doesNotHaveDuplicates();
        assertUnique(ids);
    }

    @Test
    void afterAKillASuccessorWithAnEarlierClockStartsAboveEveryIdOfTheSlot() {
        StoreLink link = new StoreLink(store());
        Snowflake killed = start(node(link.store(), ONE_SLOT).maxWait(SHORT_WAIT));
        clock.move(LEASE);
        long last = killed.next();
        link.kill();

        clock.move(Duration.ofSeconds(-3));

        assertRising(last, start(node(store(), ONE_SLOT)).next());
    }

    @Test
    void aSuccessorFarBehindTheOnlySlotIsRefusedAndLeavesItFree() {
        long last;
        try (Snowflake first = start(node(store(), ONE_SLOT))) {
            last = first.next();
        }

        clock.move(Duration.ofHours(-1));
        assertRefused(CLOCK_BEHIND, node(store(), ONE_SLOT).maxWait(SHORT_WAIT)::build);

        clock.move(Duration.ofHours(1));
        assertRising(last, start(node(store(), ONE_SLOT)).next());
    }

    @Test
    void fourSlotsServeFiftyStartsAndKills() {
        Deque<StoreLink> alive = new ArrayDeque<>();
        List<long[]> ids = new ArrayList<>();
        for (int cycle = 0; cycle < 50; cycle++) {
            if (alive.size() == 4) {
                alive.remove().kill();
            }
            StoreLink link = new StoreLink(store());
            alive.add(link);
            ids.add(draw(start(node(link.store(), FOUR_SLOTS))::next, 100));
            assertThat(timeOf(FOUR_SLOTS, ids.get(cycle)[0]))
                    .isBetween(clock.instant(), clock.instant().plusMillis(50));
            clock.move(LEASE.dividedBy(4));
        }

        assertUnique(ids);
    }

    @Test
    void cleanRestartsKeepOneSlotAndDoNotRunAheadOfTheClock() {
        long[] ids = draw(
                () -> {
                    clock.move(1);
                    try (Snowflake node = start(node(store(), FOUR_SLOTS))) {
                        return node.next();
                    }
                },
                10);

        assertThat(LongStream.of(ids).mapToObj(FOUR_SLOTS::decode)).allMatch(parts -> parts.worker() == 0);
        assertThat(timeOf(FOUR_SLOTS, ids[9])).isEqualTo(clock.instant());
        assertRising(ids);
    }

    @Test
    void aFifthLiveNodeOnFourSlotsIsToldWhyUntilOneCloses() {
        for (int i = 0; i < 4; i++) {
            start(node(store(), FOUR_SLOTS));
        }

        assertThat(assertRefused(NO_FREE_SLOT, node(store(), FOUR_SLOTS).maxWait(SHORT_WAIT)::build))
                .contains("4 worker slots", namespace);

        started.get(2).close();
        assertThat(FOUR_SLOTS.decode(start(node(store(), FOUR_SLOTS)).next()).worker())
                .isEqualTo(2);
    }

    @Test
    void aNodeCutOffFromTheStoreHasStoppedByTheTimeItsSlotMoves() {
        Duration lease = Duration.ofMillis(600);
        StoreLink link = new StoreLink(store());
        Snowflake cutOff =
                eventually(() -> start(node(link.store(), ONE_SLOT).lease(lease).maxWait(SHORT_WAIT)));
        long before = eventually(cutOff::next);

        link.cut();
        // Its clock stands still, so only the lease can stop it.
        Snowflake successor = start(node(store(), ONE_SLOT));

        assertRefused(STORE_UNAVAILABLE, cutOff::next);
        long between = successor.next();
        successor.close();
        link.restore();
        assertRising(before, between, eventually(cutOff::next));
    }

    @Test
    void aNodeThatIssuesOnAfterItsSlotMovedStillRepeatsNothing() {
        StoreLink link = new StoreLink(store());
        Snowflake unaware = start(node(link.store(), ONE_SLOT).maxWait(SHORT_WAIT));
        link.kill();
        clock.move(LEASE);
        Snowflake successor = start(node(store(), ONE_SLOT));

        assertRising(unaware.next(), successor.next());

        clock.move(1);
        assertRefused(STORE_UNAVAILABLE, unaware::next);
    }

    @Test
    void aLateCopyOfAnAcquisitionDoesNotHideThatTheSlotHadAnotherHolder() {
        StoreLink link = new StoreLink(store());
        Snowflake unaware = start(node(link.store(), ONE_SLOT));
        link.kill();
        clock.move(LEASE.plusMillis(1));
        long[] between;
        try (Snowflake successor = start(node(store(), ONE_SLOT))) {
            between = draw(successor::next, 5000);
        }

        link.repeatAcquisitions(LEASE);
        link.restore();

        assertUnique(List.of(between, draw(unaware::next, 5000)));
    }

    @Test
    void theLastTickGivesAPositiveIdAndTheNextATypedError() {
        Snowflake ids = start(node(store(), CLASSIC));

        clock.set(CLASSIC.lastTime());
        long last = ids.next();
        assertThat(last).isPositive();
        assertThat(timeOf(CLASSIC, last)).isEqualTo(CLASSIC.lastTime());
        assertRefused(EXHAUSTED, () -> draw(ids::next, 4096));

        clock.move(1);
        assertThat(assertRefused(EXHAUSTED, ids::next)).contains("ended at 2094");
        assertRefused(EXHAUSTED, node(store(), CLASSIC)::build);
    }

    @Test
    void aNamespaceRefusesAnotherLayoutOrEpoch() {
        start(node(store(), CLASSIC)).close();

        assertThat(assertRefused(LAYOUT_CHANGED, node(store(), SnowflakeLayout.javaScript())::build))
                .contains("41/5/5/12 bits", "41/0/5/7 bits");
        assertThat(assertRefused(LAYOUT_CHANGED, node(store(), SnowflakeLayout.twitter())::build))
                .contains("2025-01-01", "2010-11-04");
        assertThat(start(node(store(), CLASSIC)).next()).isPositive();
        assertThat(start(node(store(), ONE_SLOT).namespace(namespace + "2")).next())
                .isPositive();
    }

    private Snowflake.Builder node(Store store, SnowflakeLayout layout) {
        return Snowflake.builder(store)
                .namespace(namespace)
                .layout(layout)
                .clock(clock)
                .lease(LEASE)
                .maxWait(TIMEOUT);
    }

    private Snowflake start(Snowflake.Builder builder) {
        Snowflake generator = builder.build();
        started.add(generator);
        return generator;
    }

    private static Instant timeOf(SnowflakeLayout layout, long id) {
        return layout.decode(id).time();
    }
}
