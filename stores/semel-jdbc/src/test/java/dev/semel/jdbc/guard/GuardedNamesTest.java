package dev.semel.jdbc.guard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.semel.jdbc.Backend;
import dev.semel.jdbc.Sandbox;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GuardedNamesTest {
    @ParameterizedTest
    @ValueSource(
            strings = {"", " ", "1st", "a b", "a;b", "a`b", "a\"b", "\"a\"b\"", "\"\"", "a.b.c", ".a", "a\n", "a--"})
    void whatIsNotAPlainNameIsRefused(String name) {
        assertThatIllegalArgumentException().isThrownBy(() -> GuardedTable.of(name, "id"));
        assertThatIllegalArgumentException().isThrownBy(() -> GuardedTable.of("orders", name));
        assertThatIllegalArgumentException().isThrownBy(() -> StateChange.of(name, 1, 2));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Columns.of(name, 1))
                .withMessageNotContaining("\n");
    }

    @Test
    void aNameThatPostgresWouldCutShortIsRefused() {
        assertThat(Columns.of("n".repeat(63), 1)).hasToString("Columns [" + "n".repeat(63) + "]");
        assertThatIllegalArgumentException().isThrownBy(() -> Columns.of("n".repeat(64), 1));
    }

    @Test
    void aWriteThatCouldNotBeGuardedIsRefused() {
        try (Sandbox sandbox = Backend.H2.create()) {
            Connection connection = sandbox.connect();
            GuardedTable orders = GuardedTable.of("orders", "id");

            assertThatIllegalArgumentException()
                    .isThrownBy(() -> orders.insertOnce(connection, Columns.of("id", null)))
                    .withMessageContaining("key column id");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> orders.upsert(connection, Columns.of("note", "no key")))
                    .withMessageContaining("key column id");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> orders.updateIfVersion(
                            connection, "version", 1, Columns.of("id", 1).and("VERSION", 1)))
                    .withMessageContaining("leave it out");
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Columns.of("id", 1).and("ID", 2));
        assertThatIllegalArgumentException().isThrownBy(() -> GuardedTable.of("orders", "id", "ID"));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> StateChange.of("state", 1, 2).orFrom(2));
    }

    @Test
    void postgresTakesSchemasQuotedCaseAndEnumColumns() throws SQLException {
        try (Sandbox sandbox = Backend.POSTGRESQL.create()) {
            sandbox.execute(
                    "CREATE SCHEMA shop",
                    "CREATE TYPE stage AS ENUM ('unpaid', 'paid')",
                    "CREATE TABLE shop.\"Orders\" (\"orderId\" uuid PRIMARY KEY, state stage)");
            Connection connection = sandbox.connect();
            GuardedTable orders = GuardedTable.of("Shop.\"Orders\"", "\"orderId\"");
            Columns key = Columns.of("\"orderId\"", UUID.randomUUID().toString());
            StateChange<String> pay = StateChange.of("state", "unpaid", "paid");

            assertThat(orders.insertOnce(connection, key.and("state", "unpaid")))
                    .isEqualTo(Insertion.INSERTED);
            assertThat(orders.transition(connection, pay, key)).isEqualTo(Transition.APPLIED);
            assertThat(orders.transition(connection, pay, key)).isEqualTo(Transition.ALREADY_THERE);
        }
    }
}
