package dev.semel.jdbc.internal.batch;

import static dev.semel.jdbc.Writes.LONG;
import static dev.semel.jdbc.Writes.bytes;
import static dev.semel.jdbc.Writes.claimed;
import static dev.semel.jdbc.Writes.completed;
import static dev.semel.jdbc.Writes.completion;
import static dev.semel.jdbc.Writes.eventually;
import static dev.semel.jdbc.Writes.get;
import static dev.semel.jdbc.Writes.getAll;
import static dev.semel.jdbc.Writes.renewal;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Operation;
import dev.semel.Semel;
import dev.semel.jdbc.Backend;
import dev.semel.jdbc.BlockingDataSource;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Sandbox;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** How the store shares a pool with the application. */
class PoolTest {
    private static final WorkerConnection.HoldPolicy QUICK_SWAP =
            new WorkerConnection.HoldPolicy(Duration.ZERO, Duration.ofMillis(50));

    @ParameterizedTest
    @EnumSource
    void twentyCallsOnAPoolOfTwoAreRenewedWhileTheyDrainItAndAllFinish(Backend backend) throws InterruptedException {
        try (Sandbox sandbox = backend.create()) {
            HikariDataSource pool = sandbox.pool(2, config -> config.setConnectionTimeout(120_000));
            JdbcStore store =
                    sandbox.own(Sandbox.builder(pool, new WorkerConnection.HoldPolicy(Duration.ofMillis(10), LONG))
                            .timeout(Sandbox.LONG_TIMEOUT)
                            .build());
            // Asking the store itself would keep its connection busy, and so keep it from the pool.
            JdbcStore observer = sandbox.store();
            Operation<String> pay = sandbox.own(Semel.builder(store)
                            .lease(Duration.ofSeconds(2))
                            .storeTimeout(Sandbox.LONG_TIMEOUT)
                            .build())
                    .operation("pay", Codec.string())
                    .build();
            CountDownLatch started = new CountDownLatch(20);
            CountDownLatch renewed = new CountDownLatch(1);
            sandbox.own(renewed::countDown);

            List<CompletableFuture<String>> calls = IntStream.range(0, 20)
                    .mapToObj(i -> CompletableFuture.supplyAsync(
                            () -> pay.run(Call.of("key" + i), attempt -> work(pool, store, started, renewed)),
                            work -> new Thread(work).start()))
                    .toList();
            started.await();
            eventually().until(() -> pool.getHikariPoolMXBean().getThreadsAwaitingConnection() >= 19);
            Map<?, Long> before = deadlines(observer);
            eventually()
                    .until(() -> deadlines(observer).entrySet().stream()
                            .allMatch(now -> now.getValue() > before.get(now.getKey())));
            renewed.countDown();

            assertThat(before).hasSize(20);
            assertThat(getAll(calls)).hasSize(20).doesNotHaveDuplicates();
        }
    }

    private static String work(DataSource pool, JdbcStore store, CountDownLatch started, CountDownLatch renewed) {
        started.countDown();
        try (Connection connection = pool.getConnection()) {
            renewed.await();
            return "receipt " + get(store.counters().add("receipts", 1));
        } catch (SQLException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Map<?, Long> deadlines(JdbcStore store) {
        return get(store.listUnfinished(null, 100)).items().stream()
                .collect(Collectors.toMap(StoredRecord::id, StoredRecord::deadline));
    }

    @Test
    void theConnectionIsKeptWhileARecordOrANamedLeaseIsLiveAndThenGivenBack() {
        try (Sandbox sandbox = Sandbox.h2()) {
            BlockingDataSource source = new BlockingDataSource(sandbox.pool(2));
            JdbcStore store =
                    sandbox.own(Sandbox.builder(source.dataSource, new WorkerConnection.HoldPolicy(Duration.ZERO, LONG))
                            .build());

            Write claim = claimed(store, "key");
            assertKeepsOne(source);
            get(store.replace(claim.stamp(), completion(claim)));
            eventually().until(() -> held(source) == 0);

            get(store.leases().acquire("name", 1, LONG));
            assertKeepsOne(source);
            get(store.leases().release("name", 1));
            eventually().until(() -> held(source) == 0);

            Write released = claimed(store, "released");
            get(store.remove(released.id(), released.stamp()));
            get(store.leases().acquire("abandoned", 1, Duration.ofMillis(100)));
            eventually().until(() -> held(source) == 0);
        }
    }

    @Test
    void theConnectionIsKeptThoughNothingIsLive() {
        try (Sandbox sandbox = Sandbox.h2()) {
            BlockingDataSource source = new BlockingDataSource(sandbox.pool(2));
            JdbcStore store = sandbox.store(source.dataSource);

            get(store.counters().initialize("orders", 1));

            assertKeepsOne(source);
        }
    }

    private static void assertKeepsOne(BlockingDataSource source) {
        eventually().during(Duration.ofMillis(600)).until(() -> held(source) == 1);
    }

    private static int held(BlockingDataSource source) {
        return source.borrowed.get() - source.returned.get();
    }

    @Test
    void aConnectionHeldForLongIsSwappedButOnlyForOneInHand() {
        try (Sandbox sandbox = Sandbox.h2()) {
            BlockingDataSource source = sandbox.own(new BlockingDataSource(sandbox.pool(2)));
            JdbcStore store =
                    sandbox.own(Sandbox.builder(source.dataSource, QUICK_SWAP).build());
            Write claim = claimed(store, "key");

            eventually().until(() -> source.returned.get() >= 4);
            source.block();
            assertKeepsOne(source);

            assertThat(get(store.replace(claim.stamp(), renewal(claim)))).isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "SQLITE | PRAGMA synchronous = 1 | SELECT a.synchronous * 1000000 + b.timeout FROM pragma_synchronous a, pragma_busy_timeout b",
                "H2 | SET LOCK_TIMEOUT 1234 | SELECT LOCK_TIMEOUT()",
                // Creating the tables loads PL/pgSQL, which brings settings of its own.
                "POSTGRESQL | SET lock_timeout = 1234 | SELECT setting FROM pg_settings WHERE name !~ '^plpgsql' ORDER BY name",
                "MYSQL | SET innodb_lock_wait_timeout = 12 | SELECT @@innodb_lock_wait_timeout",
                "MARIADB | SET innodb_lock_wait_timeout = 12 | SELECT @@innodb_lock_wait_timeout"
            })
    void aConnectionIsLeftAsItWasFound(Backend backend, String set, String show) throws SQLException {
        try (Sandbox sandbox = backend.create()) {
            Connection connection = sandbox.connect();
            Sql.execute(connection, set);
            connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
            connection.setNetworkTimeout(Runnable::run, 98_765);
            connection.setAutoCommit(false);
            List<?> before = settings(connection, show);

            try (JdbcStore store = sandbox.store(lending(connection))) {
                completed(store, "key", LONG, bytes(1));
            }

            assertThat(settings(connection, show)).isEqualTo(before);
        }
    }

    private static List<?> settings(Connection connection, String show) throws SQLException {
        List<?> settings = List.of(
                connection.getAutoCommit(),
                connection.getTransactionIsolation(),
                connection.getNetworkTimeout(),
                Sql.query(connection, show, row -> row.getString(1)));
        connection.rollback();
        return settings;
    }

    /** A pool of one that resets nothing. */
    private static DataSource lending(Connection connection) {
        Connection loan = BlockingDataSource.proxy(
                Connection.class,
                (method, arguments) -> method.getName().equals("close")
                        ? null
                        : BlockingDataSource.call(connection, method, arguments));
        return BlockingDataSource.proxy(DataSource.class, (method, arguments) -> loan);
    }
}
