package dev.semel.cli.store;

import static dev.semel.cli.Run.semel;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.cli.Run;
import dev.semel.jdbc.JdbcStore;
import dev.semel.store.Store;
import dev.semel.testing.Database;
import dev.semel.testing.PrivateServer;
import dev.semel.testing.Server;
import dev.semel.testkit.Relay;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What the options of a store's URL do on real servers, none of which has a certificate that can be trusted. */
class StoreOptionsTest {
    private static final Duration LONG_TIMEOUT = Duration.ofMinutes(1);

    @ParameterizedTest
    @CsvSource({
        "MYSQL, mysql, sslmode=verify-full",
        "MYSQL, mysql, sslaccept=strict",
        "MYSQL, jdbc:mysql, sslmode=verify-full",
        "MARIADB, mysql, sslmode=require",
        "MARIADB, mysql, useSSL=true",
        "MARIADB, mariadb, sslaccept=strict",
        "MARIADB, mariadb, ssl=true",
        "POSTGRESQL, postgresql, channel_binding=require",
        "POSTGRESQL, postgresql, sslaccept=strict"
    })
    void aServerThatCannotMeetWhatTheUrlDemandsIsNotUsed(Server server, String scheme, String option) {
        try (Database database = server.freshDatabase()) {
            String address = database.storeUrl().replaceFirst(".*@", scheme + "://");
            String url = address + "?user=" + database.user() + "&password=" + database.password() + "&" + option;

            assertThat(newId(url).failure()).contains("Could not connect").containsPattern("(?i)ssl|cert|path");
        }
    }

    @Test
    void theTablesGoIntoTheSchemaThatTheUrlNames() throws SQLException {
        try (Database database = Server.POSTGRESQL.freshDatabase();
                Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            String url = database.storeUrl() + "?schema=Billing";
            assertThat(newId(url).failure()).contains("Create the schema");

            statement.execute("CREATE SCHEMA \"Billing\"");
            assertThat(newId(url).lines()).hasSize(1);

            ResultSet schemas = statement.executeQuery(
                    "SELECT string_agg(DISTINCT schemaname, ',') FROM pg_tables WHERE tablename LIKE 'semel%'");
            assertThat(schemas.next()).isTrue();
            assertThat(schemas.getString(1)).isEqualTo("Billing");
        }
    }

    /** Release 0.1.0 ignored the option. Starting afresh in the named schema would forget every key. */
    @Test
    void tablesInTheDefaultSchemaAreNotLeftBehind() throws SQLException {
        try (Database database = Server.POSTGRESQL.freshDatabase();
                Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE SCHEMA billing");
            assertThat(newId(database.storeUrl()).lines()).hasSize(1);

            assertThat(newId(database.storeUrl() + "?schema=billing").failure()).contains("public", "SET SCHEMA");
            assertThat(newId(database.storeUrl() + "?schema=public").lines()).hasSize(1);
            assertThat(newId(database.storeUrl() + "?currentSchema=billing").lines())
                    .hasSize(1);
            assertThat(newId(database.storeUrl() + "?schema=billing").lines()).hasSize(1);
        }
    }

    @Test
    void twoNodesWorkThroughPgbouncer() {
        try (Database database = Server.PGBOUNCER.freshDatabase();
                OpenStore one =
                        StoreUrl.parse(database.storeUrl() + "?pgbouncer=true").open(LONG_TIMEOUT);
                OpenStore other =
                        StoreUrl.parse(database.storeUrl() + "?pgbouncer=true").open(LONG_TIMEOUT)) {
            // In turn, so that PgBouncer gives both the same connection.
            for (int i = 1; i <= 50; i++) {
                Store store = (i % 2 == 0 ? one : other).store();

                assertThat(store.counters().add("n", 1).toCompletableFuture().join())
                        .isEqualTo(i);
                assertThat(store.listUnfinished(null, 1)
                                .toCompletableFuture()
                                .join()
                                .items())
                        .isEmpty();
            }
        }
    }

    /** PgBouncer 1.18 would send a named statement to a connection that does not know it. */
    @Test
    void withPgbouncerNoStatementIsGivenAName() throws SQLException {
        try (Database database = Server.POSTGRESQL.freshDatabase();
                OpenStore open =
                        StoreUrl.parse(database.storeUrl() + "?pgbouncer=true").open();
                Connection connection = ((JdbcStore) open.store()).dataSource().getConnection();
                PreparedStatement count = connection.prepareStatement("SELECT count(*) FROM pg_prepared_statements")) {
            for (int i = 0; i < 10; i++) {
                try (ResultSet named = count.executeQuery()) {
                    assertThat(named.next()).isTrue();
                    assertThat(named.getInt(1)).isZero();
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "REDIS"})
    void aLongStoreTimeoutReachesTheStore(Server server) {
        try (Database database = server == Server.REDIS ? null : server.freshDatabase();
                Relay relay = Relay.to(server.host(), server.port())) {
            String url = database == null
                    ? server.endpoint().via(relay.port()).storeUrl() + "?prefix=" + UUID.randomUUID()
                    : database.via(relay.port()).storeUrl() + "?sslmode=disable";
            try (OpenStore open = StoreUrl.parse(url).open(LONG_TIMEOUT)) {
                // Longer than either store waits by default.
                var slow = relay.onNextRequest("slow-counter", Relay.Fault.delayReply(Duration.ofMillis(4_700)));

                assertThat(open.store()
                                .counters()
                                .add("slow-counter", 1)
                                .toCompletableFuture()
                                .join())
                        .isOne();
                assertThat(slow).isDone();
            }
        }
    }

    @Test
    void aStockRedisIsUsedOnlyOnceItIsDeclaredLossy() {
        try (PrivateServer redis = PrivateServer.start(Server.REDIS, "--appendonly", "no")) {
            String url = redis.endpoint().storeUrl();

            assertThat(newId(url).failure()).contains("appendonly yes", "allow-loss=true");
            assertThat(newId(url + "?allow-loss=true").lines()).hasSize(1);
        }
    }

    @Test
    void aSqliteFileTakesSemelsOwnOptions(@TempDir Path directory) {
        Path file = directory.resolve("ids.db");

        assertThat(newId("sqlite:" + file + "?allow-loss=true").lines()).hasSize(1);

        assertThat(file).exists();
    }

    private static Run newId(String url) {
        return semel("id", "new", "--kind", "snowflake", "--store", url);
    }
}
