package dev.semel.jdbc.internal.durability;

import static dev.semel.jdbc.Writes.LONG;
import static dev.semel.jdbc.Writes.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Payments;
import dev.semel.jdbc.Refusals;
import dev.semel.jdbc.Sandbox;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.store.StoreException;
import dev.semel.testing.PrivateServer;
import dev.semel.testing.Server;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresDurabilityTest {
    /** The log's writer sleeps so long that an asynchronous commit is certain to be lost in a crash. */
    private static final String[] ASYNCHRONOUS = {"-c", "synchronous_commit=off", "-c", "wal_writer_delay=10s"};

    private static final String WATCH_COMMITS = """
            CREATE TABLE seen (level text);
            CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS
                'BEGIN INSERT INTO seen VALUES (current_setting(''synchronous_commit'')); RETURN NULL; END';
            """;

    @Test
    void aCrashLosesNothingThoughTheServerCommitsAsynchronously() {
        try (PrivateServer server = PrivateServer.start(Server.POSTGRESQL, ASYNCHRONOUS);
                Sandbox sandbox = Sandbox.at(server.endpoint().jdbcUrl())) {
            Payments node = new Payments(sandbox, sandbox.store());
            server.execute("CHECKPOINT");
            List<String> keys = IntStream.range(0, 20).mapToObj(i -> "key" + i).toList();
            keys.forEach(node::pay);

            server.restart();

            keys.forEach(node::payInTheEnd);
            assertThat(node.charges.values()).hasSize(20).containsOnly(1);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "POSTGRESQL, off, on",
        "PGBOUNCER, off, on",
        "POSTGRESQL, local, on",
        "POSTGRESQL, remote_write, on",
        "POSTGRESQL, remote_apply, remote_apply"
    })
    void everyKindOfCommitIsSynchronousAndNoneIsWeakened(Server server, String usual, String expected)
            throws SQLException {
        try (Sandbox sandbox = Sandbox.on(server)) {
            try (Connection direct = Server.POSTGRESQL.endpoint().connect()) {
                Sql.execute(
                        direct, "ALTER DATABASE " + sandbox.database().name() + " SET synchronous_commit = " + usual);
            }
            JdbcStore store = sandbox.store();
            sandbox.execute(WATCH_COMMITS);
            for (String table : List.of("records", "leases", "counters")) {
                sandbox.execute("CREATE CONSTRAINT TRIGGER note AFTER INSERT OR UPDATE ON semel_" + table
                        + " INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION note()");
            }
            Payments node = new Payments(sandbox, store);
            Connection joined = sandbox.connect();
            joined.setAutoCommit(false);

            node.pay("leased");
            node.book("own");
            node.semel
                    .transactional("hope", Codec.string())
                    .optimistic(true)
                    .build()
                    .run(Call.of("optimistic"), connection -> "booked");
            node.transactional.run(joined, Call.of("joined"), connection -> "booked");
            joined.commit();
            long token =
                    get(store.leases().acquire("name", 1, LONG)).orElseThrow().token();
            get(store.leases().renew("name", 1, token, LONG, 1));
            get(store.leases().release("name", 1));
            get(store.counters().add("orders", 1));
            get(store.counters().add("orders", 1));

            assertThat(Sql.query(joined, "SELECT level FROM seen", row -> row.getString(1)))
                    .hasSizeGreaterThanOrEqualTo(10)
                    .containsOnly(expected);
            assertThat(Sql.query(joined, "SHOW synchronous_commit", row -> row.getString(1)))
                    .containsExactly(usual);
        }
    }

    @Test
    void aServerThatNeverSyncsIsRefusedUnlessLossIsAllowed() {
        try (PrivateServer server = PrivateServer.start(Server.POSTGRESQL, "-c", "fsync=off");
                Sandbox sandbox = Sandbox.at(server.endpoint().jdbcUrl())) {
            Refusals.assertLossy(sandbox, "fsync");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"semel_records", "semel_leases", "semel_counters"})
    void anUnloggedTableIsRefusedUnlessLossIsAllowed(String table) throws SQLException {
        try (Sandbox sandbox = Sandbox.on(Server.POSTGRESQL)) {
            sandbox.store().close();
            sandbox.execute("ALTER TABLE " + table + " SET UNLOGGED");

            Refusals.assertLossy(sandbox, table + " SET LOGGED");
        }
    }

    @Test
    void aServerThatHidesItsSettingsIsRefusedUnlessAssumedDurable() throws SQLException {
        String role = "semel_" + UUID.randomUUID().toString().replace("-", "");
        try (Sandbox sandbox = Sandbox.on(Server.POSTGRESQL)) {
            sandbox.store().close();
            Connection owner = sandbox.connect();
            Sql.execute(owner, "CREATE ROLE " + role);
            sandbox.own(() -> Sql.execute(owner, "DROP OWNED BY " + role + "; DROP ROLE " + role));
            sandbox.execute(
                    "GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO " + role,
                    "REVOKE SELECT ON pg_class FROM PUBLIC",
                    "REVOKE EXECUTE ON FUNCTION pg_current_wal_lsn FROM PUBLIC");
            DataSource pool = sandbox.pool(2, config -> config.setConnectionInitSql("SET ROLE " + role));

            assertThatThrownBy(() -> JdbcStore.create(pool))
                    .isInstanceOf(StoreException.class)
                    .hasMessageContaining("assume-durable");
            JdbcStore store = sandbox.own(JdbcStore.builder(pool)
                    .assumeDurable(true)
                    .timeout(Sandbox.LONG_TIMEOUT)
                    .build());
            Payments node = new Payments(sandbox, store);
            assertThat(node.pay("key")).isEqualTo(node.pay("key"));
            assertThat(node.book("key")).isEqualTo("booked key");
        }
    }
}
