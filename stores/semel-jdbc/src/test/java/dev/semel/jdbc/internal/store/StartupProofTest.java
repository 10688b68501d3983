package dev.semel.jdbc.internal.store;

import static dev.semel.jdbc.Writes.bytes;
import static dev.semel.jdbc.Writes.get;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Semel;
import dev.semel.jdbc.Backend;
import dev.semel.jdbc.Sandbox;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.Write;
import dev.semel.testing.PrivateServer;
import dev.semel.testing.Server;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class StartupProofTest {

    @ParameterizedTest
    @EnumSource
    void theProofLeavesNothingBehindAndClearsAwayAnEarlierOneThatWasCutShort(Backend backend) throws SQLException {
        try (Sandbox sandbox = backend.create()) {
            RecordId abandoned = RecordId.of("semel start-up: abandoned".getBytes(US_ASCII));
            get(sandbox.store().claim(new Write(abandoned, 1, false, Duration.ZERO, bytes(0), bytes(0))));

            sandbox.store();

            assertThat(sandbox.number("SELECT count(*) FROM semel_records")).isZero();
        }
    }

    @Test
    void aProofThatWasCutShortIsNeitherADoubtNorADamagedRecord() throws SQLException {
        try (Sandbox sandbox = Backend.POSTGRESQL.create();
                Semel semel = Semel.builder(sandbox.store()).build()) {
            sandbox.execute(
                    "ALTER TABLE semel_records ADD CONSTRAINT obstacle CHECK (NOT completed)",
                    "CREATE RULE keep AS ON DELETE TO semel_records DO INSTEAD NOTHING");
            assertThatThrownBy(sandbox::store).hasMessageContaining("trial record");
            sandbox.execute("UPDATE semel_records SET deadline = 1");

            assertThat(sandbox.number("SELECT count(*) FROM semel_records")).isPositive();
            assertThat(semel.records().survey().isComplete()).isTrue();
            assertThat(semel.records().survey().inDoubt()).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "POSTGRESQL, NOT completed",
        "POSTGRESQL, completed",
        "MYSQL, completed = 0",
        "MARIADB, completed = 1",
        "H2, NOT completed"
    })
    void aDatabaseThatRefusesAClaimOrACompletionIsRefusedAtStartUp(Backend backend, String only) throws SQLException {
        try (Sandbox sandbox = backend.create()) {
            sandbox.store().close();
            sandbox.execute("ALTER TABLE semel_records ADD CONSTRAINT obstacle CHECK (" + only + ")");

            assertThatThrownBy(sandbox::store)
                    .isInstanceOf(StoreException.class)
                    .hasMessageContaining("trial record");
        }
    }

    @Test
    void aReadOnlyDatabaseIsRefusedAtStartUp() throws SQLException {
        try (Sandbox sandbox = Sandbox.on(Server.POSTGRESQL)) {
            sandbox.store().close();
            sandbox.execute("ALTER DATABASE " + sandbox.database().name() + " SET default_transaction_read_only = on");

            assertThatThrownBy(sandbox::store)
                    .isInstanceOf(StoreException.class)
                    .hasMessageContaining("read-only");
        }
    }

    /** The server is a real PostgreSQL, which answers {@code version()} as the other product does. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "YugabyteDB | PostgreSQL 15.2-YB-2.25.0.0-b0 on x86_64-pc-linux-gnu",
                "CockroachDB | CockroachDB CCL v24.3.0 (x86_64-pc-linux-gnu)",
                "Greenplum | PostgreSQL 14.4 (Greenplum Database 7.1.0 build 1)"
            })
    void aProductThatOnlySpeaksPostgresqlsProtocolIsRefusedByName(String product, String version) throws SQLException {
        try (Sandbox sandbox = Sandbox.on(Server.POSTGRESQL)) {
            sandbox.execute(
                    "CREATE FUNCTION public.version() RETURNS text LANGUAGE sql AS $$SELECT '" + version + "'$$",
                    "ALTER DATABASE " + sandbox.database().name() + " SET search_path = public, pg_catalog");

            assertThatThrownBy(sandbox::store)
                    .isInstanceOf(StoreException.class)
                    .hasMessageContainingAll(product, "not support");
            assertThat(sandbox.number("SELECT count(*) FROM pg_tables WHERE tablename LIKE 'semel%'"))
                    .isZero();
        }
    }

    /** The server is a real MariaDB, which gives the version that TiDB gives. */
    @Test
    void aProductThatOnlySpeaksMysqlsProtocolIsRefusedByName() {
        try (PrivateServer server = PrivateServer.start(Server.MARIADB, "--version=8.0.11-TiDB-v8.5.0");
                Sandbox sandbox = Sandbox.at(server.endpoint().jdbcUrl())) {
            assertThatThrownBy(sandbox::store)
                    .isInstanceOf(StoreException.class)
                    .hasMessageContainingAll("TiDB", "not support");
        }
    }

    @Test
    void hsqldbIsToldThatItIsUnsupportedAndWhatToUse() {
        try (Sandbox sandbox = Sandbox.at("jdbc:hsqldb:mem:unsupported")) {
            assertThatThrownBy(sandbox::store)
                    .isInstanceOf(StoreException.class)
                    .hasMessageContainingAll("HSQL", "not support", "PostgreSQL", "H2");
        }
    }
}
