package dev.semel.cli.store;

import static dev.semel.cli.Run.semel;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.jdbc.Dialect;
import dev.semel.jdbc.Outbox;
import dev.semel.testing.Database;
import dev.semel.testing.Server;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code keys} never creates tables, so it works only if the printed script made them all. */
class SchemaTest {
    private static void migrate(Connection connection, String dialect) throws SQLException {
        String script =
                semel("schema", "--dialect", dialect, "--table-prefix", "pay_").out();
        try (connection;
                Statement sql = connection.createStatement()) {
            for (String statement : script.strip().split(";(\n|$)", -1)) {
                if (!statement.isBlank()) {
                    sql.execute(statement);
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL", "MARIADB"})
    void thePrintedScriptMakesAStoreThatAUrlCanName(Server server) throws SQLException {
        try (Database database = server.freshDatabase()) {
            migrate(database.connect(), server.name());

            assertThat(semel("keys", "purge", "--store", database.storeUrl() + "?table-prefix=pay_")
                            .lines())
                    .hasSize(1);
            assertThat(semel("keys", "purge", "--store", database.jdbcUrl() + "&table-prefix=pay_")
                            .lines())
                    .hasSize(1);
            assertThat(semel("keys", "purge", "--store", database.storeUrl()).failure())
                    .contains("There are no semel_* tables", database.name());
        }
    }

    @Test
    void theOutboxHasAScriptOfItsOwn() {
        assertThat(semel("schema", "--dialect", "mysql", "--outbox", "--table-prefix", "pay_")
                        .out())
                .isEqualToNormalizingNewlines(Outbox.schema(Dialect.MYSQL, "pay_"));
    }

    @Test
    void thePrintedScriptMakesAnH2Store(@TempDir Path directory) throws SQLException {
        String url = "jdbc:h2:" + directory.resolve("store");
        migrate(DriverManager.getConnection(url), "h2");

        assertThat(semel("keys", "purge", "--store", url + ";table-prefix=pay_").lines())
                .hasSize(1);
    }
}
