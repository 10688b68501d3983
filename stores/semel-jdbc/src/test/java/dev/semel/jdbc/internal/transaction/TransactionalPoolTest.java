package dev.semel.jdbc.internal.transaction;

import static dev.semel.jdbc.Ledger.keys;
import static dev.semel.jdbc.Ledger.ran;
import static dev.semel.jdbc.Ledger.write;
import static dev.semel.jdbc.Writes.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Outcome;
import dev.semel.StoreUnavailableException;
import dev.semel.TransactionalOperation;
import dev.semel.jdbc.Backend;
import dev.semel.jdbc.BlockingDataSource;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Ledger;
import dev.semel.jdbc.Ledger.Gate;
import dev.semel.jdbc.Ledger.Node;
import dev.semel.jdbc.Sandbox;
import dev.semel.jdbc.Writes;
import dev.semel.jdbc.internal.dialect.DialectRegistry;
import dev.semel.jdbc.internal.dialect.SqlDialect;
import dev.semel.jdbc.internal.durability.LossPolicy;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.store.RecordId;
import dev.semel.store.Transaction;
import dev.semel.store.Write;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TransactionalPoolTest {
    @ParameterizedTest
    @EnumSource
    void twentyCallsFinishOnAPoolOfOneAndOnAPoolOfTwoThatIsRenewingALease(Backend backend) throws Exception {
        try (Ledger ledger = new Ledger(backend.create())) {
            postTwenty(ledger, ledger.node(1), "one");

            Node node = ledger.node(2);
            String leased = node.semel()
                    .operation("long", Codec.string())
                    .lease(Duration.ofMillis(300))
                    .build()
                    .run(Call.of("leased"), attempt -> postTwenty(ledger, node, "two"));

            assertThat(leased).isEqualTo("two");
            assertThat(ledger.entries("")).hasSize(20).doesNotHaveDuplicates();
        }
    }

    @Test
    void aRecordWithADistantDeadlineDoesNotKeepTheOnlyConnection() throws Exception {
        try (Ledger ledger = new Ledger(Backend.POSTGRESQL.create());
                HikariDataSource pool = ledger.sandbox.pool(1);
                JdbcStore store = JdbcStore.create(pool)) {
            Write queued =
                    new Write(RecordId.of(new byte[17]), 1, false, Duration.ofDays(10_000), new byte[1], new byte[0]);
            assertThat(store.claim(queued).toCompletableFuture().join()).isEmpty();

            eventually().until(() -> pool.getHikariPoolMXBean().getActiveConnections() == 0);
        }
    }

    private static String postTwenty(Ledger ledger, Node node, String stem) throws Exception {
        TransactionalOperation<String> post =
                node.define().waitFor(Sandbox.LONG_TIMEOUT).build();
        List<Outcome<String>> outcomes = ledger.race(20, caller -> {
            String key = stem + caller / 2;
            return post.tryRun(Call.of(key), connection -> write(connection, key));
        });
        assertThat(outcomes).hasOnlyElementsOfType(Outcome.Completed.class);
        return stem;
    }

    @Test
    void callsQueueOnTheStoresOwnSqliteFile(@TempDir Path directory) throws Exception {
        Path file = directory.resolve("shop.db");
        JdbcStore store = JdbcStore.sqlite(file);
        try (Ledger ledger = new Ledger(Sandbox.at("jdbc:sqlite:" + file))) {
            postTwenty(ledger, ledger.node(ledger.sandbox.own(store)), "key");

            assertThat(ledger.entries("")).hasSize(10).doesNotHaveDuplicates();
        }
    }

    @Test
    void aDrainedPoolMeansARefusalAndLosesNoConnection() throws Exception {
        try (Ledger ledger = new Ledger(Backend.H2.create())) {
            HikariDataSource pool = ledger.pool(1);
            Node node = ledger.node(pool, Duration.ofMillis(200));

            try (Connection hog = pool.getConnection()) {
                assertThatThrownBy(() -> node.post().run(Call.of("key"), connection -> write(connection, "key")))
                        .isInstanceOf(StoreUnavailableException.class)
                        .hasMessageContaining("No connection came within 200 ms");
            }

            eventually().until(() -> node.post("key"), ran("key")::equals);
        }
    }

    @Test
    void aConnectionThatIsPassedOnCarriesNoSettingsAndSoonReturnsToThePool() throws Exception {
        try (Ledger ledger = new Ledger(Backend.POSTGRESQL.create())) {
            HikariDataSource pool = ledger.pool(4);
            Node node = ledger.node(pool, Sandbox.LONG_TIMEOUT);
            Gate gate = new Gate();
            Future<String> overlapping = ledger.inBackground(() -> node.post().run(Call.of("long"), connection -> {
                gate.pass();
                return "done";
            }));
            gate.awaitArrival();

            for (String key : keys("key", 0, 200)) {
                node.post().run(Call.of(key), connection -> {
                    assertThat(connection.getNetworkTimeout()).isZero();
                    if (key.endsWith("5")) {
                        connection.setNetworkTimeout(Runnable::run, 99_000);
                    }
                    return key;
                });
            }

            // The store's own, and the one that the long call holds.
            eventually().until(() -> pool.getHikariPoolMXBean().getActiveConnections() == 2);
            gate.open();
            assertThat(Ledger.result(overlapping)).isEqualTo("done");
        }
    }

    @Test
    void aClosedStoreRefuses() throws Exception {
        try (Ledger ledger = new Ledger(Backend.H2.create())) {
            Node node = ledger.node(1);
            node.store().close();

            assertThatThrownBy(() -> node.postAll(List.of("key"))).hasMessageContaining("has been closed");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aConnectionGoesBackAsItWasFoundWithNoTransactionOpen(Backend backend) throws Exception {
        try (Ledger ledger = new Ledger(backend.create())) {
            JdbcStore store = ledger.node(1).store();
            Tables tables = Sandbox.tablesOf(store);
            SqlDialect dialect = DialectRegistry.get(store.dialect());
            for (boolean autoCommit : new boolean[] {true, false}) {
                Connection connection = ledger.sandbox.connect();
                connection.setNetworkTimeout(Runnable::run, 123_000);
                List<Object> before = settings(backend, connection, autoCommit);
                SqlTransactions transactions = new SqlTransactions(
                        lending(connection),
                        tables,
                        dialect.durability(tables, new LossPolicy(false, false)),
                        Sandbox.LONG_TIMEOUT,
                        false,
                        dialect::transactionProtocols);
                assertThat(transactions.canRunSteps()).isFalse();
                for (boolean completes : new boolean[] {false, true}) {
                    String key = autoCommit + "/" + completes;
                    try (Transaction transaction = transactions.begin()) {
                        transaction.claim(List.of(Writes.claim(key)), false);
                        write(transaction.connection(), key);
                        if (completes) {
                            transaction.complete(List.of(Writes.completion(Writes.claim(key))));
                        }
                    }
                    assertThat(connection.getAutoCommit()).isEqualTo(autoCommit);
                    assertThat(settings(backend, connection, autoCommit)).isEqualTo(before);
                }
                transactions.close();
            }
            assertThat(ledger.entries("")).containsExactlyInAnyOrder("true/true", "false/true");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aJoinedTransactionKeepsItsSettings(Backend backend) throws Exception {
        try (Ledger ledger = new Ledger(backend.create())) {
            Node node = ledger.node(1);
            Connection caller = ledger.sandbox.connect();
            caller.setAutoCommit(false);
            if (backend == Backend.POSTGRESQL) {
                Sql.execute(caller, "SET LOCAL lock_timeout = '7s'");
            }
            String before = lockTimeout(backend, caller);

            assertThat(node.post().run(caller, Call.of("one"), connection -> lockTimeout(backend, connection)))
                    .isEqualTo(before);
            node.postAll(caller, keys("many", 0, 3));
            assertThatThrownBy(() -> node.post().run(caller, Call.of("failing"), connection -> {
                        throw new IOException();
                    }))
                    .isInstanceOf(IOException.class);

            assertThat(lockTimeout(backend, caller)).isEqualTo(before);
            assertThat(caller.getNetworkTimeout()).isZero();
        }
    }

    /** Reads them in auto-commit mode, which also commits whatever was wrongly left open. */
    private static List<Object> settings(Backend backend, Connection connection, boolean autoCommit)
            throws SQLException {
        connection.setAutoCommit(true);
        List<Object> settings = List.of(
                connection.getNetworkTimeout(), connection.getTransactionIsolation(), lockTimeout(backend, connection));
        connection.setAutoCommit(autoCommit);
        return settings;
    }

    private static String lockTimeout(Backend backend, Connection connection) throws SQLException {
        String query = switch (backend) {
            case SQLITE -> "PRAGMA busy_timeout";
            case H2 -> "SELECT LOCK_TIMEOUT()";
            case POSTGRESQL -> "SHOW lock_timeout";
            case MYSQL, MARIADB -> "SELECT @@innodb_lock_wait_timeout";
        };
        return Sql.one(connection, query, row -> row.getString(1));
    }

    /** A pool of one that, unlike a real one, resets nothing. */
    private static DataSource lending(Connection connection) {
        Connection lent = BlockingDataSource.proxy(
                Connection.class,
                (method, arguments) -> method.getName().equals("close")
                        ? null
                        : BlockingDataSource.call(connection, method, arguments));
        return BlockingDataSource.proxy(DataSource.class, (method, arguments) -> lent);
    }
}
