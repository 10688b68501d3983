package dev.semel.id;

import static dev.semel.id.IdException.Reason.EXHAUSTED;
import static dev.semel.id.Ids.TIMEOUT;
import static dev.semel.id.Ids.assertRefused;
import static dev.semel.id.Ids.assertRising;
import static dev.semel.id.Ids.assertUnique;
import static dev.semel.id.Ids.draw;
import static dev.semel.id.Ids.inParallel;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.store.Store;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SequenceOnEveryStoreTest extends OnEveryStore {

    @Test
    void twoHundredThreadsOnSegmentsOfTenFromASlowStoreEachGetUniqueNumbers() throws Exception {
        StoreLink slow = new StoreLink(store());
        slow.delayReplies(() -> 15);
        List<Sequence> nodes = List.of(
                orders(slow.store()).segmentSize(10, 10).build(),
                orders(slow.store()).segmentSize(10, 10).build());

        List<long[]> numbers = inParallel(200, thread -> draw(nodes.get(thread % 2)::next, 5));

        assertUnique(numbers);
        numbers.forEach(Ids::assertRising);
    }

    @Test
    void aRefillInsideATransactionThatRollsBackStaysTaken() throws SQLException {
        Sequence sequence = orders(store()).segmentSize(10, 10).build();

        long[] inside = pool().isPresent() ? drawAndRollBack(sequence) : draw(sequence::next, 35);

        assertRising(inside[34], orders(store()).build().next());
    }

    @Test
    void twentyTransactionsOnAPoolOfTwoAllGetTheirIdsWhileSlotsRenewAndSegmentsRefill() throws Exception {
        Sequence sequence = orders(store()).segmentSize(10, 10).build();
        try (Snowflake ids = Snowflake.builder(store())
                .namespace(namespace)
                .lease(Duration.ofSeconds(3))
                .maxWait(TIMEOUT)
                .build()) {
            assertUnique(inParallel(
                    20,
                    call -> holdingAConnection(() -> LongStream.concat(
                                    LongStream.of(ids.next()), LongStream.of(draw(sequence::next, 25)))
                            .toArray())));
        }
    }

    @Test
    void strictNumbersHaveOneOrderAcrossThreadsAndNodesWithoutGapsOrFalseAlarms() throws Exception {
        List<Sequence> nodes = List.of(
                orders(store()).strict().build(), orders(store()).strict().build());
        AtomicLong highestReturned = new AtomicLong();

        assertUnique(inParallel(
                8,
                thread -> draw(
                        () -> {
                            long before = highestReturned.get();
                            long number = nodes.get(thread % 2).next();
                            assertRising(before, number);
                            highestReturned.accumulateAndGet(number, Math::max);
                            return number;
                        },
                        25)));

        assertThat(highestReturned).hasValue(200);
    }

    @Test
    void startAtRaisesACounterAndNeverLowersIt() {
        assertThat(orders(store()).strict().startAt(1000).build().next()).isEqualTo(1000);
        assertThat(orders(store()).strict().startAt(5000).build().next()).isEqualTo(5000);
        assertThat(orders(store()).strict().startAt(10).build().next()).isEqualTo(5001);
    }

    @Test
    void theLastNumbersAreExactAndThenTheSequenceIsExhausted() {
        Sequence sequence = orders(store()).startAt(Long.MAX_VALUE - 2).build();

        assertThat(draw(sequence::next, 3)).containsExactly(Long.MAX_VALUE - 2, Long.MAX_VALUE - 1, Long.MAX_VALUE);
        assertRefused(EXHAUSTED, sequence::next);
    }

    private static long[] holdingAConnection(Supplier<long[]> work) {
        try (Connection held = pool().isPresent() ? pool().get().getConnection() : null) {
            return work.get();
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }

    private long[] drawAndRollBack(Sequence sequence) throws SQLException {
        try (Connection connection = pool().orElseThrow().getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE TABLE orders (id BIGINT PRIMARY KEY)");
            connection.setAutoCommit(false);
            // SQLite has one writer at a time, so there a refill must come before the transaction's first write.
            if (kind != Kind.SQLITE) {
                statement.execute("INSERT INTO orders VALUES (0)");
            }
            long[] numbers = draw(sequence::next, 35);
            statement.execute("INSERT INTO orders VALUES (" + numbers[34] + ")");
            connection.rollback();
            return numbers;
        }
    }

    private Sequence.Builder orders(Store via) {
        return Sequence.builder(via, "orders").namespace(namespace).maxWait(TIMEOUT);
    }
}
