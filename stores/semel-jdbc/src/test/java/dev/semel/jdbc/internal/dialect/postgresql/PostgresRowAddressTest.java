package dev.semel.jdbc.internal.dialect.postgresql;

import static dev.semel.jdbc.Writes.LONG;
import static dev.semel.jdbc.Writes.bytes;
import static dev.semel.jdbc.Writes.claimed;
import static dev.semel.jdbc.Writes.completed;
import static dev.semel.jdbc.Writes.completion;
import static dev.semel.jdbc.Writes.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.jdbc.Backend;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Sandbox;
import dev.semel.jdbc.Writes;
import dev.semel.store.Write;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HexFormat;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Some statements find a row by its address. If an operator has partitioned the table, other rows share that. */
class PostgresRowAddressTest {
    @AutoClose
    private final Sandbox sandbox = Backend.POSTGRESQL.create();

    private JdbcStore store;

    @BeforeEach
    void giveOneKeyAPartitionOfItsOwn() throws SQLException {
        store = sandbox.store();
        sandbox.execute(
                "TRUNCATE semel_records", // The trial record has used up the first addresses.
                "ALTER TABLE semel_records RENAME TO others",
                "CREATE TABLE semel_records (LIKE others INCLUDING ALL) PARTITION BY LIST (id)",
                "ALTER TABLE semel_records ATTACH PARTITION others DEFAULT",
                "CREATE TABLE apart PARTITION OF semel_records FOR VALUES IN ('\\x"
                        + HexFormat.of().formatHex(Writes.id("apart").bytes()) + "')");
    }

    @Test
    void aReplacementLeavesAnotherRecordAtTheSameAddressAlone() throws SQLException {
        Write apart = claimed(store, "apart");
        Write other = claimed(store, "other");
        assertThat(sandbox.number("SELECT count(DISTINCT ctid) FROM semel_records"))
                .isEqualTo(1);

        assertThat(get(store.replace(other.stamp(), completion(other)))).isTrue();

        assertThat(get(store.read(apart.id())).orElseThrow().stamp()).isEqualTo(apart.stamp());
    }

    @Test
    void aPurgeLeavesALiveRecordAtTheSameAddressAlone() throws SQLException {
        Write apart = completed(store, "apart", LONG, bytes(1));
        completed(store, "other", Duration.ZERO, bytes(1));
        assertThat(sandbox.number("SELECT count(DISTINCT ctid) FROM semel_records"))
                .isEqualTo(1);

        assertThat(get(store.purge(10))).isEqualTo(1);

        assertThat(get(store.read(apart.id()))).isPresent();
    }
}
