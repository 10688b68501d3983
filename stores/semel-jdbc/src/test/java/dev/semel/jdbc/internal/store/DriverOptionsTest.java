package dev.semel.jdbc.internal.store;

import static dev.semel.jdbc.Writes.LONG;
import static dev.semel.jdbc.Writes.bytes;
import static dev.semel.jdbc.Writes.eventually;
import static dev.semel.jdbc.Writes.get;
import static dev.semel.jdbc.Writes.getAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.alibaba.druid.pool.DruidDataSource;
import com.alibaba.druid.wall.WallFilter;
import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Outcome;
import dev.semel.jdbc.Backend;
import dev.semel.jdbc.FakeBroker;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Ledger;
import dev.semel.jdbc.Ledger.Declined;
import dev.semel.jdbc.Ledger.Node;
import dev.semel.jdbc.Outbox;
import dev.semel.jdbc.OutboxMessage;
import dev.semel.jdbc.OutboxRelay;
import dev.semel.jdbc.Publisher;
import dev.semel.jdbc.Sandbox;
import dev.semel.jdbc.Writes;
import dev.semel.store.StoreException;
import dev.semel.store.Write;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import javax.sql.DataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** With each option of a driver, a session or a pool, either everything works or the store does not open. */
class DriverOptionsTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            MARIADB    | mysql      | sslMode=DISABLED
            MARIADB    | mysql      | useServerPrepStmts=true
            MARIADB    | mysql      | useCursorFetch=true&defaultFetchSize=2
            MYSQL      | mysql      | useCursorFetch=true&defaultFetchSize=2&allowMultiQueries=true
            MYSQL      | mysql      | useAffectedRows=true&rewriteBatchedStatements=true
            MYSQL      | mysql      | sessionVariables=sql_safe_updates=1
            MARIADB    | mariadb    | defaultFetchSize=2
            MARIADB    | mariadb    | sessionVariables=sql_mode=ORACLE
            MARIADB    | mariadb    | sessionVariables=sql_mode=EMPTY_STRING_IS_NULL
            POSTGRESQL | postgresql | autosave=always
            POSTGRESQL | postgresql | autosave=conservative&cleanupSavepoints=true
            POSTGRESQL | postgresql | defaultRowFetchSize=2&reWriteBatchedInserts=true
            POSTGRESQL | postgresql | preferQueryMode=simple
            """)
    void everythingWorks(Backend backend, String driver, String options) throws Exception {
        try (Ledger ledger = new Ledger(backend.create().withDriver(driver, "&" + options))) {
            useEverything(ledger, ledger.pool(4));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            MARIADB    | sessionVariables=sql_safe_updates=1     | sql_safe_updates=0
            MARIADB    | sessionVariables=sql_select_limit=2     | sql_select_limit
            MYSQL      | maxRows=2                               | maxRows
            POSTGRESQL | autosave=always&cleanupSavepoints=true  | cleanupSavepoints
            """)
    void theStoreDoesNotOpen(Backend backend, String options, String remedy) {
        try (Sandbox database = backend.create().with("&" + options)) {
            assertThatExceptionOfType(StoreException.class)
                    .isThrownBy(database::store)
                    .withMessageContaining(remedy);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "POSTGRESQL"})
    void druidsWallIsRefusedUntilItOnlyLogs(Backend backend) throws Exception {
        try (Ledger ledger = new Ledger(backend.create())) {
            assertThatExceptionOfType(StoreException.class)
                    .isThrownBy(() -> ledger.sandbox.store(druid(ledger.sandbox, true)))
                    .withMessageContainingAll("wall", "throwException");

            useEverything(ledger, druid(ledger.sandbox, false));
        }
    }

    private static DataSource druid(Sandbox database, boolean blocks) {
        WallFilter wall = new WallFilter();
        wall.setThrowException(blocks);
        DruidDataSource pool = database.own(new DruidDataSource());
        pool.setUrl(database.url());
        pool.setProxyFilters(List.of(wall));
        return pool;
    }

    private static void useEverything(Ledger ledger, DataSource pool) throws Exception {
        Node node = ledger.node(pool, Sandbox.LONG_TIMEOUT);
        useRecords(node.store());
        useLeasesAndCounters(node.store());
        useTransactions(ledger, node, pool);
        useOptimisticCalls(ledger, node);
        useOutbox(node, pool);
    }

    /** Their result travels in another statement than that of a call that looks first. */
    private static void useOptimisticCalls(Ledger ledger, Node node) throws SQLException {
        byte[] result = new byte[100_000];
        new Random(1).nextBytes(result);
        var post = node.semel()
                .transactional("bytes", Codec.bytes())
                .optimistic(true)
                .build();
        for (byte[] returned : List.of(result, new byte[0])) {
            assertThat(post.run(Call.of("optimistic"), connection -> {
                        Ledger.write(connection, "optimistic");
                        return returned;
                    }))
                    .isEqualTo(result);
        }
        assertThat(ledger.entries("optimistic")).hasSize(1);
    }

    /** So many at once travel in batches. */
    private static void useRecords(JdbcStore store) {
        List<Write> claims = Writes.claims("many", 30);
        assertThat(getAll(claims.stream().map(store::claim).toList())).allMatch(found -> found.isEmpty());
        assertThat(get(store.listUnfinished(null, 100)).items()).hasSize(30);
        assertThat(getAll(claims.stream()
                        .map(claim -> store.replace(claim.stamp(), Writes.completion(claim, LONG, bytes(0))))
                        .toList()))
                .containsOnly(true);
        assertThat(getAll(Writes.claims("many", 30).stream().map(store::claim).toList()))
                .allMatch(found -> found.orElseThrow().completed());

        Write large = Writes.completed(store, "large", LONG, bytes(100_000));
        assertThat(get(store.read(large.id())).orElseThrow().payload()).isEqualTo(large.payload());
        Write released = Writes.claimed(store, "released");
        assertThat(get(store.remove(released.id(), released.stamp()))).isTrue();
        Writes.completed(store, "expired", Duration.ZERO, bytes(1));
        Writes.completed(store, "expired", Duration.ZERO, bytes(1));
        assertThat(get(store.purge(100))).isOne();
    }

    private static void useLeasesAndCounters(JdbcStore store) {
        long token = get(store.leases().acquire("lock", 1, LONG)).orElseThrow().token();
        assertThat(get(store.leases().renew("lock", 1, token, LONG, 0))).isTrue();
        get(store.leases().release("lock", 1));
        assertThat(get(store.leases().acquire("lock", 2, LONG))).isPresent();
        assertThat(get(store.counters().add("n", 2))).isEqualTo(2);
        assertThat(get(store.counters().add("n", 2))).isEqualTo(4);
    }

    private static void useTransactions(Ledger ledger, Node node, DataSource pool) throws Exception {
        assertThat(List.of(node.post("a"), node.post("a"))).containsExactly(Ledger.ran("a"), Ledger.replayed("a"));
        assertThat(node.postAll(List.of("a", "b", "c")))
                .containsExactly(Ledger.replayed("a"), Ledger.ran("b"), Ledger.ran("c"));
        node.note(List.of("d", "e"), Ledger::noteAll);
        var rejecting = node.semel()
                .transactional("rejecting", Codec.string())
                .rejects(Declined.class, Declined::new)
                .build();
        try (Connection joined = pool.getConnection()) {
            joined.setAutoCommit(false);
            assertThat(node.post(joined, "f")).isEqualTo(Ledger.ran("f"));
            assertThat(node.postAll(joined, List.of("a", "g", "h")))
                    .containsExactly(Ledger.replayed("a"), Ledger.ran("g"), Ledger.ran("h"));
            assertThat(rejecting.tryRun(joined, Call.of("undone"), connection -> {
                        Ledger.write(connection, "undone");
                        throw new Declined("no");
                    }))
                    .isInstanceOf(Outcome.Rejected.class);
            joined.commit();
        }
        assertThat(ledger.entries("")).containsExactlyInAnyOrder("a", "b", "c", "d", "e", "f", "g", "h");
    }

    private static void useOutbox(Node node, DataSource pool) throws SQLException {
        Outbox outbox = Outbox.create(node.store());
        FakeBroker broker = new FakeBroker();
        broker.failureOf = value -> value.equals("b1") ? new Publisher.Unsendable("no", null) : null;
        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            for (String value : List.of("a1", "b1", "b2", "a2", "a3")) {
                outbox.add(connection, OutboxMessage.of("orders", value.substring(0, 1), value));
            }
            connection.commit();
        }
        try (OutboxRelay relay = OutboxRelay.builder(node.semel(), outbox, broker)
                .pollInterval(Duration.ofMillis(20))
                .retryBlockedAfter(Duration.ofMillis(100))
                .start()) {
            eventually().untilAsserted(() -> assertThat(broker.received()).containsExactly("a1", "a2", "a3"));
            broker.failureOf = value -> null;
            eventually().until(() -> outbox.backlog().messages() == 0);
        }
        assertThat(broker.received()).containsExactly("a1", "a2", "a3", "b1", "b2");
    }
}
