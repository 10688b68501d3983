package dev.semel.jdbc.internal.durability;

import static dev.semel.jdbc.Writes.LONG;
import static dev.semel.jdbc.Writes.claim;
import static dev.semel.jdbc.Writes.eventually;
import static dev.semel.jdbc.Writes.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.jdbc.Backend;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Payments;
import dev.semel.jdbc.Refusals;
import dev.semel.jdbc.Sandbox;
import dev.semel.jdbc.internal.batch.WorkerConnection;
import dev.semel.store.StoreException;
import dev.semel.testing.PrivateServer;
import dev.semel.testing.Server;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MysqlDurabilityTest {

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aServerThatDoesNotFlushEachCommitIsRefusedAtStartUpAndLater(Server kind) {
        try (PrivateServer server = PrivateServer.start(kind, "--log-bin=binlog", "--sync-binlog=1");
                Sandbox sandbox = Sandbox.at(server.endpoint().jdbcUrl())) {
            JdbcStore running = sandbox.own(
                    Sandbox.builder(sandbox.pool(2), new WorkerConnection.HoldPolicy(LONG, Duration.ofMillis(100)))
                            .timeout(Sandbox.LONG_TIMEOUT)
                            .build());
            Payments node = new Payments(sandbox, running);

            for (String value : List.of("0", "2")) {
                server.execute("SET GLOBAL innodb_flush_log_at_trx_commit = " + value);
                Refusals.assertLossy(sandbox, "innodb_flush_log_at_trx_commit");
            }
            eventually()
                    .untilAsserted(() -> assertThat(failureOf(running.claim(claim("refused"))))
                            .hasMessageContaining("allow-loss"));
            assertThatThrownBy(() -> node.book("refused")).hasMessageContaining("allow-loss");
            server.execute("SET GLOBAL innodb_flush_log_at_trx_commit = 1, sync_binlog = 0");
            Refusals.assertLossy(sandbox, "sync_binlog");

            server.execute("SET GLOBAL sync_binlog = 1");
            node.payInTheEnd("key");
            node.bookInTheEnd("key");
            if (kind == Server.MYSQL) {
                server.execute("ALTER INSTANCE DISABLE INNODB REDO_LOG");
                Refusals.assertLossy(sandbox, "REDO_LOG");
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aTableOutsideInnodbIsRefusedEvenIfLossIsAllowed(Backend backend) throws SQLException {
        try (Sandbox sandbox = backend.create()) {
            sandbox.store().close();
            sandbox.execute("ALTER TABLE semel_counters ENGINE = MyISAM");

            assertThatThrownBy(() -> JdbcStore.builder(sandbox.pool(2))
                            .allowLoss(true)
                            .build()
                            .close())
                    .isInstanceOf(StoreException.class)
                    .hasMessageContaining("semel_counters ENGINE = InnoDB");
        }
    }
}
