package dev.semel.jdbc.internal.dialect.postgresql;

import static dev.semel.jdbc.Writes.claim;
import static dev.semel.jdbc.Writes.claims;
import static dev.semel.jdbc.Writes.completion;
import static dev.semel.jdbc.Writes.eventually;
import static dev.semel.jdbc.Writes.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Semel;
import dev.semel.jdbc.Backend;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Sandbox;
import dev.semel.jdbc.Writes;
import dev.semel.jdbc.internal.batch.BatchProtocol;
import dev.semel.jdbc.internal.batch.RequestBatch;
import dev.semel.jdbc.internal.batch.StoreRequest;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.store.Write;
import dev.semel.testing.PrivateServer;
import dev.semel.testing.Server;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A connection that leads straight to the server is set up once. */
class PostgresSessionTest {
    private static final String SETTINGS =
            "SELECT name || ' ' || setting || ' ' || source FROM pg_settings ORDER BY name";

    @Test
    void aDirectSessionIsSetUpAndThenLeftAsItWasFound() throws SQLException {
        try (Sandbox sandbox = Backend.POSTGRESQL.create()) {
            BatchProtocol protocol = Sandbox.databaseOf(sandbox.store()).protocol();
            Connection connection = sandbox.connect();
            Sql.execute(connection, "SET lock_timeout = 1234; SET synchronous_commit = off");
            connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
            List<String> before = settings(connection);

            Sql.Action restore = protocol.prepare(connection);

            assertThat(settings(connection))
                    .contains(
                            "synchronous_commit on session",
                            "default_transaction_isolation read committed session",
                            "lock_timeout 250 session");
            restore.run();
            assertThat(settings(connection)).isEqualTo(before);
        }
    }

    @Test
    void aSessionIsGivenBackWithWhatTheServerHasReloadedMeanwhile() throws SQLException {
        try (PrivateServer server = PrivateServer.start(Server.POSTGRESQL)) {
            server.execute("ALTER SYSTEM SET synchronous_commit = off", "SELECT pg_reload_conf()");
            try (Sandbox sandbox = Sandbox.at(server.endpoint().jdbcUrl())) {
                BatchProtocol protocol = Sandbox.databaseOf(sandbox.store()).protocol();
                Connection connection = sandbox.connect();
                eventually().until(() -> settings(connection).contains("synchronous_commit off configuration file"));
                Sql.Action restore = protocol.prepare(connection);

                server.execute("ALTER SYSTEM SET synchronous_commit = on", "SELECT pg_reload_conf()");
                String reloaded = "SELECT reset_val = 'on' FROM pg_settings WHERE name = 'synchronous_commit'";
                eventually().until(() -> Sql.one(connection, reloaded, row -> row.getBoolean(1)));
                restore.run();

                assertThat(settings(connection)).contains("synchronous_commit on configuration file");
            }
        }
    }

    @Test
    void nothingIsSetOnASessionThatAPoolerShares() throws SQLException {
        try (Sandbox sandbox = Sandbox.on(Server.PGBOUNCER)) {
            BatchProtocol protocol = Sandbox.databaseOf(sandbox.store()).protocol();
            Connection connection = sandbox.connect();
            connection.setAutoCommit(true);

            protocol.prepare(connection);

            assertThat(settings(connection)).contains("enable_seqscan on default", "lock_timeout 0 default");
        }
    }

    @Test
    void aSessionThatWasSetUpIsRefusedOnceANewerTimelineIsSeen() throws SQLException {
        try (Sandbox sandbox = Backend.POSTGRESQL.create()) {
            var database = Sandbox.databaseOf(sandbox.store());
            Connection connection = sandbox.connect();
            database.protocol().prepare(connection);

            String promoted = "SELECT system_identifier || ' 99' FROM pg_control_system()";
            Sql.one(connection, promoted, ((PostgresDurability) database.durability())::readGuard);

            assertThatThrownBy(() ->
                            apply(database.protocol(), connection, List.of(new StoreRequest.Claim(claim("late")))))
                    .matches(SqlFailure::isWrongServer);
            assertThat(sandbox.number("SELECT count(*) FROM semel_records")).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void soIsTheSessionOfATransactionalCall(boolean optimistic) throws SQLException {
        try (Sandbox sandbox = Backend.POSTGRESQL.create()) {
            JdbcStore store = sandbox.store(sandbox.pool(1));
            var book = sandbox.own(Semel.builder(store).build())
                    .transactional("book", Codec.string())
                    .optimistic(optimistic)
                    .build();
            book.run(Call.of("passes the guard"), connection -> "booked");
            book.run(Call.of("needs no guard"), connection -> "booked");
            String promoted = "SELECT system_identifier || ' 99' FROM pg_control_system()";
            PostgresDurability durability =
                    (PostgresDurability) Sandbox.databaseOf(store).durability();

            assertThatThrownBy(() -> book.run(
                            Call.of("late"), connection -> "" + Sql.one(connection, promoted, durability::readGuard)))
                    .hasStackTraceContaining("primary");
            assertThat(sandbox.number("SELECT count(*) FROM semel_records")).isEqualTo(2);
        }
    }

    @Test
    void aClaimThatLosesARaceInsideItsStatementFindsTheWinner() throws SQLException {
        try (Sandbox sandbox = Backend.POSTGRESQL.create()) {
            JdbcStore store = sandbox.store();
            // Holds a claim between its look for the record and its insert, for as long as the test has lock 1.
            sandbox.execute("""
                    CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0 AS
                        'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NEW; END';
                    CREATE TRIGGER hold BEFORE INSERT ON semel_records FOR EACH ROW EXECUTE FUNCTION hold()
                    """);
            Connection rival = sandbox.connect();
            rival.setAutoCommit(false);

            // The second race meets the statement that the first has switched to.
            for (String key : List.of("first", "second")) {
                Sql.update(rival, "INSERT INTO semel_records VALUES (7, 0, 0, FALSE, ?, '', '')", (Object)
                        Writes.id(key).bytes());
                var raced = store.claim(claim(key));
                String waiting = "SELECT count(*) FROM pg_locks WHERE pg_backend_pid() = ANY (pg_blocking_pids(pid))";
                eventually().until(() -> Sql.one(rival, waiting, row -> row.getLong(1)) > 0);
                rival.commit();

                assertThat(get(raced).orElseThrow().stamp()).isEqualTo(7);
            }
        }
    }

    @Test
    void batchesThatWerePlannedForAnEmptyTableDoNotScanALargeOne() throws SQLException {
        try (Sandbox sandbox = Backend.POSTGRESQL.create()) {
            BatchProtocol protocol = Sandbox.databaseOf(sandbox.store()).protocol();
            sandbox.execute("ALTER TABLE semel_records SET (autovacuum_enabled = off)", "VACUUM ANALYZE semel_records");
            Connection connection = sandbox.connect();
            protocol.prepare(connection);
            for (int i = 0; i < 7; i++) {
                claimAndComplete(protocol, connection, "planned" + i);
            }
            sandbox.execute("""
                    INSERT INTO semel_records
                    SELECT n, 0, 0, FALSE, convert_to('fedcba9876543210' || n, 'UTF8'), '', '' FROM generate_series(1, 20000) n
                    """);
            assumeTrue(sandbox.number("SHOW server_version_num") >= 150_000, "Older servers publish their counts late");
            long before = rowsRead(connection);

            claimAndComplete(protocol, connection, "measured");

            assertThat(rowsRead(connection) - before).isBetween(1L, 2_000L);
        }
    }

    private static void claimAndComplete(BatchProtocol protocol, Connection connection, String stem)
            throws SQLException {
        List<Write> claims = claims(stem, 10);
        apply(protocol, connection, claims.stream().map(StoreRequest.Claim::new).toList());
        apply(
                protocol,
                connection,
                claims.stream()
                        .map(claim -> new StoreRequest.Replace(claim.stamp(), completion(claim)))
                        .toList());
    }

    private static void apply(BatchProtocol protocol, Connection connection, List<? extends StoreRequest<?>> requests)
            throws SQLException {
        RequestBatch batch = new RequestBatch(true);
        requests.forEach(batch::offer);
        assertThat(protocol.apply(connection, batch).written()).hasSameSizeAs(requests);
    }

    private static long rowsRead(Connection connection) throws SQLException {
        Sql.execute(connection, "SELECT pg_stat_force_next_flush()");
        return Sql.one(connection, """
                SELECT (SELECT sum(seq_tup_read) FROM pg_stat_user_tables) + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes)
                """, row -> row.getLong(1));
    }

    private static List<String> settings(Connection connection) throws SQLException {
        return Sql.query(connection, SETTINGS, row -> row.getString(1));
    }
}
