package dev.semel.jdbc.internal.store;

import static dev.semel.jdbc.Writes.LONG;
import static dev.semel.jdbc.Writes.bytes;
import static dev.semel.jdbc.Writes.claim;
import static dev.semel.jdbc.Writes.claimed;
import static dev.semel.jdbc.Writes.completed;
import static dev.semel.jdbc.Writes.failureOf;
import static dev.semel.jdbc.Writes.get;
import static dev.semel.jdbc.Writes.getAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.semel.jdbc.Backend;
import dev.semel.jdbc.BlockingDataSource;
import dev.semel.jdbc.Dialect;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Sandbox;
import dev.semel.store.Edit;
import dev.semel.store.HistoryEntry;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.Write;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaTest {
    @ParameterizedTest
    @EnumSource
    void nodesThatCreateTheTablesAtOnceAllStart(Backend backend) {
        try (Sandbox sandbox = backend.create()) {
            BlockingDataSource source = new BlockingDataSource(sandbox.pool(6, config -> config.setMinimumIdle(6)));
            source.block();
            List<CompletableFuture<JdbcStore>> starting = IntStream.range(0, 6)
                    .mapToObj(i -> CompletableFuture.supplyAsync(
                            () -> sandbox.store(source.dataSource), work -> new Thread(work).start()))
                    .toList();
            source.open();

            List<JdbcStore> nodes = getAll(starting);

            for (int i = 0; i < nodes.size(); i++) {
                claimed(nodes.get(i), "node" + i);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void thePrintedScriptMakesTablesThatWorkWithCreationOff(Backend backend) throws SQLException {
        try (Sandbox sandbox = backend.create()) {
            String[] statements = JdbcStore.schema(backend.dialect(), "idem_").split(";\n");
            sandbox.execute(statements);
            sandbox.execute(statements);

            JdbcStore store = sandbox.own(JdbcStore.builder(sandbox.pool(2))
                    .tablePrefix("idem_")
                    .createSchema(false)
                    .build());

            assertThat(store.dialect()).isEqualTo(backend.dialect());
            useEveryTable(store);
            assertThat(sandbox.number("SELECT count(*) FROM idem_records")).isEqualTo(1);
        }
    }

    @Test
    void onPostgresqlTheScriptChoosesLz4AndDoesNotWaitForAReader() throws SQLException {
        String withLz4 = "SELECT count(*) FROM pg_attribute WHERE attrelid = 'semel_records'::regclass"
                + " AND attname = 'payload' AND attcompression = 'l'";
        String[] script = JdbcStore.schema(Dialect.POSTGRESQL, "semel_").split(";\n");
        try (Sandbox sandbox = Backend.POSTGRESQL.create()) {
            sandbox.store().close();
            assertThat(sandbox.number(withLz4)).isOne();
            sandbox.execute("ALTER TABLE semel_records ALTER payload SET COMPRESSION default");

            try (Connection reader = sandbox.pool(1).getConnection();
                    Statement dump = reader.createStatement()) {
                reader.setAutoCommit(false);
                dump.execute("SELECT * FROM semel_records");
                sandbox.execute(script);
                reader.rollback();
            }
            assertThat(sandbox.number(withLz4)).isZero();

            sandbox.execute(script);
            assertThat(sandbox.number(withLz4)).isOne();
        }
    }

    @ParameterizedTest
    @EnumSource
    void missingTablesWithCreationOffAreOneClearError(Backend backend) {
        try (Sandbox sandbox = backend.create()) {
            JdbcStore.Builder builder = JdbcStore.builder(sandbox.pool(2)).createSchema(false);

            assertThatThrownBy(builder::build)
                    .isInstanceOf(StoreException.class)
                    .hasMessageContainingAll("semel_* tables are missing", "semel schema --dialect")
                    .hasMessageNotContaining("\n");
        }
    }

    @ParameterizedTest
    @EnumSource
    void tablesWithoutHistoryWorkWithCreationOffAndGainItWithCreationOn(Backend backend) throws SQLException {
        try (Sandbox sandbox = backend.create()) {
            sandbox.store().close();
            sandbox.execute("DROP TABLE semel_history");

            useWithoutHistory(
                    sandbox.own(JdbcStore.builder(sandbox.pool(2))
                            .createSchema(false)
                            .build()),
                    backend);

            useHistory(sandbox.store());
            assertThat(sandbox.number("SELECT max(version) FROM semel_version")).isOne();
        }
    }

    @ParameterizedTest
    @EnumSource
    void anEditIsUndoneIfItsEntryCannotBeStored(Backend backend) throws SQLException {
        try (Sandbox sandbox = backend.create()) {
            Store store = sandbox.store();
            Write claim = claimed(store, "key");
            sandbox.execute("DROP TABLE semel_history");

            failureOf(store.edit(Edit.remove(claim.id(), claim.stamp()).withHistory(entryFor(claim))));

            assertThat(get(store.read(claim.id()))).isPresent();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aNewerSchemaIsRefused(Backend backend) throws SQLException {
        try (Sandbox sandbox = backend.create()) {
            sandbox.store().close();
            sandbox.execute("INSERT INTO semel_version (version) VALUES (2)");

            assertThatThrownBy(sandbox::store)
                    .isInstanceOf(StoreException.class)
                    .hasMessageContainingAll("schema version 2", "Upgrade Semel");
        }
    }

    @ParameterizedTest
    @EnumSource
    void tablesLeftHalfMadeAreFinished(Backend backend) throws SQLException {
        try (Sandbox sandbox = backend.create()) {
            List<String> statements =
                    List.of(JdbcStore.schema(backend.dialect(), "semel_").split(";\n"));
            sandbox.execute(statements.get(0), statements.get(statements.size() - 2));

            useEveryTable(sandbox.store());
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void emptiedSlotsAreNoticedAtStartAndFilledAgain(Backend backend) throws SQLException {
        try (Sandbox sandbox = backend.create()) {
            sandbox.store().close();
            sandbox.execute("TRUNCATE TABLE semel_slots");

            assertThatThrownBy(JdbcStore.builder(sandbox.pool(2)).createSchema(false)::build)
                    .hasMessageContaining("incomplete");
            useEveryTable(sandbox.store());
            assertThat(sandbox.number("SELECT count(*) FROM semel_slots")).isEqualTo(65_536);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL", "MARIADB"})
    void aUserWhoMayNotCreateTablesStartsOnceTheyExist(Backend backend) throws SQLException {
        boolean postgres = backend == Backend.POSTGRESQL;
        String name = "u" + UUID.randomUUID().toString().substring(0, 8);
        String user = postgres ? name : name + "@'127.0.0.1'";
        try (Sandbox sandbox = backend.create()) {
            String grant = "GRANT SELECT, INSERT, UPDATE, DELETE ON "
                    + (postgres
                            ? "ALL TABLES IN SCHEMA public"
                            : sandbox.database().name() + ".*") + " TO " + user;
            sandbox.execute("CREATE USER " + user + (postgres ? " PASSWORD 'plain'" : " IDENTIFIED BY 'plain'"), grant);
            sandbox.own(() -> {
                if (postgres) {
                    sandbox.execute("DROP OWNED BY " + user);
                }
                sandbox.execute("DROP USER " + user);
            });
            if (postgres) {
                sandbox.execute("REVOKE CREATE ON SCHEMA public FROM PUBLIC");
            }
            String url = sandbox.url().replaceFirst("user=[^&]*&password=[^&]*", "user=" + name + "&password=plain");
            DataSource restricted = sandbox.pool(2, config -> config.setJdbcUrl(url));

            assertThatThrownBy(() -> sandbox.store(restricted))
                    .isInstanceOf(StoreException.class)
                    .hasMessageContainingAll("could not be created", "JdbcStore.schema");
            sandbox.store().close();
            sandbox.execute(grant);

            useEveryTable(sandbox.store(restricted));

            sandbox.execute("DROP TABLE semel_history");
            useWithoutHistory(sandbox.store(sandbox.pool(2, config -> config.setJdbcUrl(url))), backend);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SQLITE", "POSTGRESQL"})
    void storesWithDifferentPrefixesShareNothing(Backend backend) {
        try (Sandbox sandbox = backend.create()) {
            DataSource pool = sandbox.pool(4);

            useEveryTable(sandbox.own(JdbcStore.builder(pool).tablePrefix("a").build()));
            useEveryTable(sandbox.own(
                    JdbcStore.builder(pool).tablePrefix("b".repeat(40)).build()));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "Semel_", "1st_", "a-b", "a b", "a.b", "x; DROP TABLE y", "é", "a\n", "{now}"})
    void aPrefixThatIsNotAPlainNameIsRefused(String prefix) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> JdbcStore.schema(Dialect.POSTGRESQL, prefix))
                .withMessageContaining("table prefix");
    }

    @Test
    void aDriverThatQuotesItsUrlDoesNotLeakThePassword() {
        DataSource misspelt = BlockingDataSource.proxy(
                DataSource.class,
                (method, arguments) ->
                        DriverManager.getConnection("jdbc:nosuch://app:hunter2@127.0.0.1/db?password=hunter2"));

        Throwable failure = catchThrowable(() -> JdbcStore.create(misspelt));

        assertThat(failure)
                .hasMessageContaining("No suitable driver")
                .hasMessageNotContaining("hunter2")
                .hasNoCause();
    }

    private static void useEveryTable(Store store) {
        completed(store, "key", LONG, bytes(10));
        assertThat(get(store.leases().acquire("name", 1, LONG))).isPresent();
        assertThat(get(store.counters().add("name", 2))).isEqualTo(2);
        assertThat(get(store.purge(10))).isZero();
        useHistory(store);
    }

    private static void useHistory(Store store) {
        assertThat(store.history().isAvailable()).isTrue();
        get(store.history().add(entryFor(claim("key"))));
        assertThat(get(store.history().list(null, null, 10)).items()).hasSize(1);
    }

    private static void useWithoutHistory(Store store, Backend backend) {
        Write claim = claimed(store, "without history");
        Edit removal = Edit.remove(claim.id(), claim.stamp());

        assertThat(store.history().isAvailable()).isFalse();
        assertThat(List.of(
                        store.edit(removal.withHistory(entryFor(claim))),
                        store.history().add(entryFor(claim)),
                        store.history().list(null, null, 10),
                        store.history().purge(10)))
                .allSatisfy(call -> assertThat(failureOf(call))
                        .hasMessageContainingAll(
                                "semel_history",
                                "semel schema --dialect "
                                        + backend.dialect().name().toLowerCase(Locale.ROOT))
                        .returns(StoreException.Kind.NOT_APPLIED, StoreException::kind));
        assertThat(get(store.edit(removal))).isTrue();
    }

    private static HistoryEntry entryFor(Write write) {
        return new HistoryEntry(write.stamp(), write.id(), HistoryEntry.NOW, LONG, bytes(10));
    }
}
