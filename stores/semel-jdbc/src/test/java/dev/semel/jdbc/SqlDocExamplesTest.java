package dev.semel.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Operation;
import dev.semel.Semel;
import java.nio.file.Path;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The examples of docs/sql.md. */
class SqlDocExamplesTest {
    @AutoClose
    private final Sandbox sandbox = Sandbox.h2();

    private final DataSource dataSource = sandbox.pool(2);

    @Test
    void aDataSourceIsEnough() {
        JdbcStore store = JdbcStore.create(dataSource);
        Semel semel = Semel.builder(store).build();

        assertReplays(store, semel);
    }

    @Test
    void aFileIsEnough(@TempDir Path directory) {
        JdbcStore store = JdbcStore.sqlite(directory.resolve("semel.db"));

        assertReplays(store, Semel.builder(store).build());
    }

    @Test
    void aMigrationCanMakeTheTables() throws SQLException {
        String script = JdbcStore.schema(Dialect.H2, "billing_");
        sandbox.execute(script);

        JdbcStore store = JdbcStore.builder(dataSource)
                .tablePrefix("billing_")
                .createSchema(false)
                .build();

        assertReplays(store, Semel.builder(store).build());
    }

    private static void assertReplays(JdbcStore store, Semel semel) {
        try (store;
                semel) {
            Operation<String> pay = semel.operation("pay", Codec.string()).build();
            pay.run(Call.of("key"), attempt -> "first");

            assertThat(pay.run(Call.of("key"), attempt -> "second")).isEqualTo("first");
        }
    }
}
