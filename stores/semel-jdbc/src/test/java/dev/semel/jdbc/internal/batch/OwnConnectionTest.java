package dev.semel.jdbc.internal.batch;

import static dev.semel.jdbc.Writes.claim;
import static dev.semel.jdbc.Writes.claimed;
import static dev.semel.jdbc.Writes.eventually;
import static dev.semel.jdbc.Writes.failureOf;
import static dev.semel.jdbc.Writes.getAll;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.jdbc.BlockingDataSource;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Payments;
import dev.semel.jdbc.Sandbox;
import dev.semel.testing.Server;
import dev.semel.testkit.Relay;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The connection that a store keeps for itself, from a pool that it shares with the application. */
class OwnConnectionTest {

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void requestsThatHoldTheWholePoolCanStillMakeLeasedCalls(boolean poolIsVisible) {
        try (Sandbox sandbox = Sandbox.on(Server.POSTGRESQL)) {
            HikariDataSource pool = sandbox.pool(10, config -> config.setConnectionTimeout(120_000));
            DataSource opaque = BlockingDataSource.proxy(
                    DataSource.class,
                    (method, arguments) -> method.getName().equals("isWrapperFor")
                            ? false
                            : BlockingDataSource.call(pool, method, arguments));
            Payments node = new Payments(
                    sandbox,
                    sandbox.own(JdbcStore.builder(poolIsVisible ? pool : opaque)
                            .timeout(Duration.ofSeconds(15))
                            .build()));
            CountDownLatch drained = new CountDownLatch(1);

            List<CompletableFuture<String>> requests = IntStream.range(0, 30)
                    .mapToObj(i -> CompletableFuture.supplyAsync(
                            () -> {
                                try (Connection held = pool.getConnection()) {
                                    drained.await();
                                    return node.pay("key" + i);
                                } catch (SQLException | InterruptedException e) {
                                    throw new IllegalStateException(e);
                                }
                            },
                            work -> new Thread(work).start()))
                    .toList();
            eventually()
                    .during(Duration.ofMillis(600))
                    .until(() -> pool.getHikariPoolMXBean().getThreadsAwaitingConnection() >= 20);
            drained.countDown();

            assertThat(getAll(requests)).hasSize(30).doesNotHaveDuplicates();
        }
    }

    @Test
    void theLastConnectionOfAPoolIsLeftToTheApplication() {
        try (Sandbox sandbox = Sandbox.h2()) {
            HikariDataSource pool = sandbox.pool(1);
            Payments node = new Payments(sandbox, sandbox.store(pool));

            node.semel.checkKeyScope("pay", "by account");
            node.pay("key");

            assertThat(node.book("key")).isEqualTo("booked key");
            eventually().until(() -> pool.getHikariPoolMXBean().getActiveConnections() == 0);
        }
    }

    @Test
    void theConnectionGoesBackOftenEnoughForLeakDetectionAndRetirement() {
        try (Sandbox sandbox = Sandbox.h2()) {
            HikariDataSource pool = sandbox.pool(2, config -> config.setLeakDetectionThreshold(2_000));
            BlockingDataSource source = new BlockingDataSource(pool);
            DataSource watched = BlockingDataSource.proxy(
                    DataSource.class,
                    (method, arguments) -> BlockingDataSource.call(
                            method.getName().equals("getConnection") ? source.dataSource : pool, method, arguments));
            JdbcStore store = sandbox.store(watched);
            int atStart = source.returned.get();

            eventually().until(() -> source.returned.get() >= atStart + 2);

            assertThat(WorkerConnection.HoldPolicy.always(pool).swapAfter()).isLessThan(Duration.ofSeconds(2));
            claimed(store, "key");
        }
    }

    @Test
    void aConnectionThatBrokeWhileIdleCostsNoCall() throws Exception {
        try (Sandbox sandbox = Sandbox.on(Server.POSTGRESQL)) {
            Relay relay = sandbox.relay();
            JdbcStore store = sandbox.store();

            relay.cut();
            Thread.sleep(1_000); // As long as it takes for a connection to count as idle.

            claimed(store, "key");
        }
    }

    @Test
    void thePoolMayCloseFirstAndGetsTheConnectionBackIfItClosesLast() {
        try (Sandbox sandbox = Sandbox.on(Server.POSTGRESQL)) {
            HikariDataSource pool = sandbox.pool(3);
            sandbox.store(pool).close();
            assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isZero();
            JdbcStore store = sandbox.store(pool);

            pool.close();

            eventually()
                    .untilAsserted(() ->
                            assertThat(failureOf(store.claim(claim("key")))).hasMessageContaining("has been closed"));
        }
    }
}
