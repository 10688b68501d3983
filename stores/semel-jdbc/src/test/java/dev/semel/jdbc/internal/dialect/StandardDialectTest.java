package dev.semel.jdbc.internal.dialect;

import static dev.semel.jdbc.Writes.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Semel;
import dev.semel.jdbc.FakeBroker;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Outbox;
import dev.semel.jdbc.OutboxMessage;
import dev.semel.jdbc.OutboxRelay;
import dev.semel.jdbc.Sandbox;
import dev.semel.jdbc.internal.guard.ColumnValues;
import dev.semel.jdbc.internal.guard.ColumnValues.Column;
import dev.semel.jdbc.internal.guard.Identifier;
import dev.semel.jdbc.internal.guard.TableWriter;
import dev.semel.jdbc.internal.sql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The defaults of a dialect that the two contracts do not reach. */
class StandardDialectTest {
    @Test
    void aDatabaseWithoutDurabilityChecksIsRefusedUnlessTheUserVouchesForIt() {
        try (Sandbox sandbox = Sandbox.h2InStandardSql()) {
            JdbcStore.Builder builder = sandbox.builder(sandbox.pool(2)).assumeDurable(false);

            assertThatThrownBy(builder::build).hasMessageContaining("assume-durable");
        }
    }

    @Test
    void anUpsertInsertsAndThenUpdates() throws SQLException {
        try (Sandbox sandbox = Sandbox.h2InStandardSql()) {
            sandbox.execute("CREATE TABLE orders (id INTEGER PRIMARY KEY, cents INTEGER)");
            TableWriter orders = new StandardDialect().tableWriter(sandbox.connect(), List.of(Identifier.of("orders")));
            Column id = new Column(Identifier.of("id"), 7);

            for (int cents : new int[] {100, 250}) {
                Column price = new Column(Identifier.of("cents"), cents);
                orders.upsert(new ColumnValues(List.of(id)), new ColumnValues(List.of(id, price)));

                assertThat(sandbox.number("SELECT sum(cents) FROM orders")).isEqualTo(cents);
            }
        }
    }

    @Test
    void aFailedTransactionKeepsNothingAndRestoresAutoCommit() throws SQLException {
        try (Sandbox sandbox = Sandbox.h2InStandardSql()) {
            sandbox.execute("CREATE TABLE orders (id INTEGER PRIMARY KEY)");
            Connection connection = sandbox.connect();
            String insert = "INSERT INTO orders VALUES (1)";

            assertThatThrownBy(() -> new StandardDialect()
                            .inTransaction(connection, open -> Sql.update(open, insert) + Sql.update(open, insert)))
                    .isInstanceOf(SQLIntegrityConstraintViolationException.class);

            assertThat(connection.getAutoCommit()).isTrue();
            assertThat(sandbox.number("SELECT count(*) FROM orders")).isZero();
        }
    }

    @Test
    void theRelayPublishesAndDeletesAMessage() throws SQLException {
        try (Sandbox sandbox = Sandbox.h2InStandardSql()) {
            JdbcStore store = sandbox.store(sandbox.pool(4));
            Semel semel = sandbox.own(Semel.builder(store).build());
            Outbox outbox = Outbox.create(store);
            FakeBroker broker = new FakeBroker();
            Connection connection = sandbox.connect();
            connection.setAutoCommit(false);
            outbox.add(connection, OutboxMessage.of("orders", "7", "paid"));
            connection.commit();

            sandbox.own(OutboxRelay.builder(semel, outbox, broker).start());

            eventually().until(() -> outbox.backlog().messages() == 0);
            assertThat(broker.received()).containsExactly("paid");
        }
    }
}
