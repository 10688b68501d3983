package dev.semel.jdbc;

import static dev.semel.jdbc.Writes.LONG;
import static dev.semel.jdbc.Writes.bytes;
import static dev.semel.jdbc.Writes.claim;
import static dev.semel.jdbc.Writes.completed;
import static dev.semel.jdbc.Writes.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.semel.jdbc.internal.dialect.DialectRegistry;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DialectTest {
    @ParameterizedTest
    @CsvSource({
        "MARIADB, mysql, &sslMode=DISABLED",
        "MYSQL, mariadb, &allowPublicKeyRetrieval=true&useServerPrepStmts=true",
        "MARIADB, mysql, &sslMode=DISABLED&useServerPrepStmts=true",
        "MYSQL, mariadb, &allowPublicKeyRetrieval=true",
        "MYSQL, mariadb, &allowPublicKeyRetrieval=true&allowMultiQueries=true"
    })
    void theServerDecidesTheDialectWhicheverDriverReachesIt(Backend backend, String driver, String options) {
        try (Sandbox sandbox = backend.create().withDriver(driver, options)) {
            JdbcStore store = sandbox.store();

            Write completion = completed(store, "key", LONG, bytes(100_000));

            assertThat(store.dialect()).isEqualTo(backend.dialect());
            assertThat(get(store.claim(claim("key"))).orElseThrow().payload()).isEqualTo(completion.payload());
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "H2 | SET TIME ZONE 'Pacific/Chatham'",
                "POSTGRESQL | SET TIME ZONE 'Pacific/Chatham'",
                "MYSQL | SET time_zone = '+12:45'",
                "MARIADB | SET time_zone = '-09:30'"
            })
    void theClockIsTheSameInEverySessionTimeZone(Backend backend, String setZone) {
        try (Sandbox sandbox = backend.create()) {
            JdbcStore abroad = sandbox.store(sandbox.pool(2, config -> config.setConnectionInitSql(setZone)));

            Write completion = completed(abroad, "key", LONG, bytes(1));

            StoredRecord record = get(sandbox.store().read(completion.id())).orElseThrow();
            assertThat(record.createdAt())
                    .isCloseTo(
                            System.currentTimeMillis(),
                            within(Duration.ofMinutes(5).toMillis()));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "MySQL, 8.0.36-0ubuntu0.22.04.1, MYSQL",
        "MySQL, 5.5.5-10.11.6-MariaDB-0+deb12u1, MARIADB",
        "MariaDB, 11.4.2-MariaDB-ubu2404, MARIADB",
        "PostgreSQL, 18beta1, POSTGRESQL",
        "H2, 2.3.232 (2024-08-11), H2"
    })
    void versionsAreReadAsServersWriteThem(String product, String version, Dialect dialect) throws SQLException {
        assertThat(DialectRegistry.detect(product, version)).isEqualTo(dialect);
    }

    @ParameterizedTest
    @CsvSource({
        "MySQL, 5.7.44-log, needs MySQL 8.0 or later",
        "MySQL, 5.5.5-10.5.23-MariaDB, needs MariaDB 10.6 or later",
        "PostgreSQL, 12.22, needs PostgreSQL 13.0 or later",
        "Oracle, Oracle Database 19c, this database is Oracle"
    })
    void anOldOrUnknownDatabaseIsRefusedByName(String product, String version, String message) {
        assertThatThrownBy(() -> DialectRegistry.detect(product, version)).hasMessageContaining(message);
    }
}
