package dev.semel.jdbc.internal.dialect.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import com.mysql.cj.jdbc.JdbcConnection;
import com.zaxxer.hikari.HikariDataSource;
import dev.semel.Call;
import dev.semel.Outcome;
import dev.semel.jdbc.Backend;
import dev.semel.jdbc.Ledger;
import dev.semel.jdbc.Ledger.Node;
import dev.semel.jdbc.Sandbox;
import dev.semel.jdbc.internal.sql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MysqlTransactionsTest {

    @Test
    void aConnectionPreparesItsStatementsOnce() throws Exception {
        try (Ledger ledger = new Ledger(Backend.MYSQL.create())) {
            Node node = ledger.node(1);
            // The server prepares a statement once more when it learns the types of its values.
            node.post("warm-up");
            List<Long> first = preparedAndExecuted(node, "first");

            assertThat(preparedAndExecuted(node, "second")).containsExactly(first.get(0), first.get(1) + 2);
        }
    }

    @Test
    void aSessionThatWasResetPreparesThemAgain() throws Exception {
        try (Ledger ledger = new Ledger(Backend.MYSQL.create())) {
            HikariDataSource pool = ledger.pool(1);
            Node node = ledger.node(pool, Sandbox.LONG_TIMEOUT);
            node.post("before");
            try (Connection connection = pool.getConnection()) {
                connection.unwrap(JdbcConnection.class).resetServerState();
            }

            assertThat(node.post("after")).isNotInstanceOf(Outcome.Failed.class);

            assertThat(node.post("after")).isInstanceOf(Outcome.Completed.class);
            assertThat(ledger.entries("after")).hasSize(1);
        }
    }

    /** Work commonly locks a row, and then reads what the lock's last holder has committed. */
    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void theClaimOfANewKeyLeavesTheSnapshotToTheWork(Backend backend) throws Exception {
        try (Ledger ledger = new Ledger(backend.create())) {
            Connection other = ledger.sandbox.connect();

            String seen = ledger.node(1).post().run(Call.of("key"), connection -> {
                Ledger.write(other, "meanwhile");
                return Sql.one(connection, "SELECT max(entry) FROM ledger", row -> "" + row.getString(1));
            });

            assertThat(seen).isEqualTo("meanwhile");
        }
    }

    private static List<Long> preparedAndExecuted(Node node, String key) throws SQLException {
        long[] counts = new long[2];
        node.post().run(Call.of(key), connection -> {
            counts[0] = count(connection, "Com_stmt_prepare");
            counts[1] = count(connection, "Com_stmt_execute");
            return "counted";
        });
        return List.of(counts[0], counts[1]);
    }

    private static long count(Connection connection, String name) throws SQLException {
        return Sql.one(connection, "SHOW SESSION STATUS LIKE '" + name + "'", row -> row.getLong(2));
    }
}
