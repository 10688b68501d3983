package dev.semel.jdbc.internal.durability;

import static dev.semel.jdbc.Writes.eventually;
import static dev.semel.jdbc.Writes.getAll;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Operation;
import dev.semel.Semel;
import dev.semel.StoreUnavailableException;
import dev.semel.TransactionalOperation;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Payments;
import dev.semel.jdbc.Sandbox;
import dev.semel.jdbc.internal.batch.WorkerConnection;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.testing.PrivateServer;
import dev.semel.testing.Server;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real primaries and standbys, behind a pool that the application set up. */
@Execution(ExecutionMode.CONCURRENT)
class FailoverTest {
    private static final Duration BRIEF = Duration.ofSeconds(2);

    @Test
    void aPostgresqlDatabaseThatWasReadOnlyForAWhileIsWrittenAgain() throws SQLException {
        try (Sandbox sandbox = Sandbox.on(Server.POSTGRESQL)) {
            HikariDataSource pool = sandbox.pool(10, config -> config.setMinimumIdle(10));
            Payments node = new Payments(sandbox, sandbox.store(pool));
            node.pay("before");
            Connection admin = sandbox.connect();
            String database = "ALTER DATABASE " + sandbox.database().name();

            Sql.execute(admin, database + " SET default_transaction_read_only = on");
            Sql.execute(admin, """
                    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                    WHERE datname = current_database() AND pid <> pg_backend_pid()""");
            eventually()
                    .untilAsserted(
                            () -> assertThatThrownBy(() -> node.pay("during")).hasMessageContaining("read-only"));
            assertThatThrownBy(() -> node.leased.status(Call.of("before")), "readiness reads a status")
                    .isInstanceOf(StoreUnavailableException.class);
            Sql.execute(admin, database + " RESET default_transaction_read_only");

            node.payInTheEnd("during");
            node.bookInTheEnd("during");
            node.payInTheEnd("before");
            assertThat(node.charges.values()).containsExactly(1, 1);
        }
    }

    @Test
    void aPromotedStandbyTakesOverUnderLoadAndNothingRunsTwice() {
        try (PrivateServer first = PrivateServer.start(Server.POSTGRESQL);
                PrivateServer second = synchronousStandbyOf(first);
                Sandbox sandbox = Sandbox.at(urlOf(first, second) + "&targetServerType=primary")) {
            Payments node = new Payments(sandbox, store(sandbox));
            AtomicBoolean enough = new AtomicBoolean();
            sandbox.own(() -> enough.set(true));
            List<CompletableFuture<Void>> clients = IntStream.range(0, 4)
                    .mapToObj(client -> CompletableFuture.runAsync(
                            () -> {
                                for (int i = 0; !enough.get(); i++) {
                                    node.payInTheEnd(client + "-" + i);
                                }
                            },
                            work -> new Thread(work).start()))
                    .toList();
            eventually().until(() -> node.charges.size() >= 100);

            first.kill();
            second.promote();
            int atFailover = node.charges.size();
            eventually().until(() -> node.charges.size() >= atFailover + 100);
            enough.set(true);
            getAll(clients);

            List.copyOf(node.charges.keySet()).forEach(node::payInTheEnd);
            assertThat(node.charges.values()).containsOnly(1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "&targetServerType=primary"})
    void aNodeNeverGoesBackToAnOldPrimaryThatIsFirstInTheUrl(String options) throws SQLException {
        try (PrivateServer old = PrivateServer.start(Server.POSTGRESQL);
                PrivateServer promoted = synchronousStandbyOf(old);
                Sandbox sandbox = Sandbox.at(urlOf(old, promoted) + options + "&hostRecheckSeconds=1")) {
            HikariDataSource pool = sandbox.pool(3);
            Payments node = new Payments(
                    sandbox, sandbox.own(JdbcStore.builder(pool).timeout(BRIEF).build()));
            old.execute("ALTER SYSTEM RESET synchronous_standby_names");
            old.kill();
            promoted.promote();
            node.payInTheEnd("key");

            old.restart();
            promoted.kill();
            eventually()
                    .untilAsserted(
                            () -> assertThatThrownBy(() -> node.pay("key")).hasMessageContaining("timeline"));
            eventually()
                    .untilAsserted(
                            () -> assertThatThrownBy(() -> node.book("key")).hasMessageContaining("timeline"));
            promoted.restart();

            assertThat(node.payInTheEnd("key")).isEqualTo("charge 1 of key");
            node.bookInTheEnd("key");
            assertThat(sandbox.own(Sandbox.at(old.endpoint().jdbcUrl())).number("SELECT count(*) FROM semel_records"))
                    .isZero();
        }
    }

    @Test
    void theStoreFindsThePrimaryWhenTheFirstHostIsAStandby() {
        try (PrivateServer primary = PrivateServer.start(Server.POSTGRESQL);
                PrivateServer standby = primary.startStandby();
                Sandbox sandbox = Sandbox.at(urlOf(standby, primary))) {
            Payments node = new Payments(sandbox, store(sandbox));
            node.payInTheEnd("before");

            primary.restart();

            node.payInTheEnd("after");
            node.bookInTheEnd("after");
            assertThat(node.payInTheEnd("before")).isEqualTo("charge 1 of before");
        }
    }

    @Test
    void claimsThatWereRefusedWhileTheSynchronousStandbyWasAwayEndUpFree() throws Exception {
        try (PrivateServer primary = PrivateServer.start(Server.POSTGRESQL);
                PrivateServer standby = synchronousStandbyOf(primary);
                Sandbox sandbox = Sandbox.at(primary.endpoint().jdbcUrl())) {
            assertSurvivesAbsence(
                    sandbox,
                    standby::kill,
                    standby::restart,
                    "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'");
        }
    }

    @Test
    void claimsThatWereRefusedWhileNoSemiSynchronousReplicaAnsweredEndUpFree() throws Exception {
        try (PrivateServer primary = PrivateServer.start(
                        Server.MARIADB,
                        "--log-bin=binlog",
                        "--sync-binlog=1",
                        "--rpl-semi-sync-master-wait-point=AFTER_SYNC",
                        "--rpl-semi-sync-master-timeout=600000");
                Sandbox sandbox = Sandbox.at(primary.endpoint().jdbcUrl())) {
            assertSurvivesAbsence(
                    sandbox,
                    () -> primary.execute("SET GLOBAL rpl_semi_sync_master_enabled = ON"),
                    () -> primary.execute("SET GLOBAL rpl_semi_sync_master_enabled = OFF"),
                    "SELECT count(*) FROM information_schema.processlist WHERE command = 'Query' AND id <> connection_id() AND time > 0");
        }
    }

    /** The absence lasts several times as long as the lease, after which nobody would look for a late claim. */
    private static void assertSurvivesAbsence(Sandbox sandbox, Runnable leave, Runnable comeBack, String waiting)
            throws Exception {
        JdbcStore store = sandbox.own(JdbcStore.builder(sandbox.pool(4))
                .timeout(Duration.ofSeconds(1))
                .build());
        Semel semel =
                sandbox.own(Semel.builder(store).lease(Duration.ofSeconds(1)).build());
        Operation<String> pay = semel.operation("pay", Codec.string()).build();
        TransactionalOperation<String> book =
                semel.transactional("book", Codec.string()).build();
        eventually().ignoreExceptions().until(() -> pay.run(Call.of("before"), attempt -> "paid"), "paid"::equals);

        leave.run();
        List<Call> refused = new ArrayList<>();
        for (long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(5); System.nanoTime() < end; ) {
            Call call = Call.of("key" + refused.size());
            assertThatThrownBy(() -> pay.run(call, attempt -> "ran")).isInstanceOf(StoreUnavailableException.class);
            assertThatThrownBy(() -> book.run(call, connection -> "ran")).isInstanceOf(RuntimeException.class);
            refused.add(call);
        }
        long abandoned = sandbox.number(waiting);
        comeBack.run();

        assertThat(abandoned).isBetween(1L, 2L);
        eventually().ignoreExceptions().until(() -> pay.run(Call.of("after"), attempt -> "paid"), "paid"::equals);
        for (Call call : refused) {
            eventually().ignoreExceptions().until(() -> pay.run(call, attempt -> "free"), "free"::equals);
        }
    }

    @Test
    void aMariadbThatWasReadOnlyIsWrittenAgainAndAFormerPrimaryIsNot() throws SQLException {
        try (PrivateServer old = PrivateServer.start(Server.MARIADB);
                PrivateServer promoted = PrivateServer.start(Server.MARIADB);
                Sandbox sandbox = Sandbox.at(urlOf(old, promoted))) {
            sandbox.own(Sandbox.at(promoted.endpoint().jdbcUrl())).store().close();
            promoted.execute("SET GLOBAL read_only = ON");
            Payments node = new Payments(sandbox, store(sandbox));

            old.kill();
            eventually()
                    .untilAsserted(
                            () -> assertThatThrownBy(() -> node.pay("key")).hasMessageContaining("read-only"));
            promoted.execute("SET GLOBAL read_only = OFF");
            node.payInTheEnd("key");
            old.restart();
            promoted.kill();

            eventually()
                    .untilAsserted(
                            () -> assertThatThrownBy(() -> node.pay("key")).hasMessageContaining("former primary"));
            eventually()
                    .untilAsserted(
                            () -> assertThatThrownBy(() -> node.book("key")).hasMessageContaining("former primary"));
            assertThat(node.charges).containsEntry("key", 1);
        }
    }

    @Test
    void aTransactionStaysOffAFormerMariadbPrimaryThatTheStoresOwnConnectionHasNotMet() {
        try (PrivateServer old = PrivateServer.start(Server.MARIADB);
                PrivateServer promoted = PrivateServer.start(Server.MARIADB);
                Sandbox sandbox = Sandbox.at(urlOf(old, promoted))) {
            sandbox.own(Sandbox.at(promoted.endpoint().jdbcUrl())).store().close();
            HikariDataSource pool = sandbox.pool(4);
            Payments node = new Payments(
                    sandbox,
                    sandbox.own(Sandbox.builder(pool, WorkerConnection.HoldPolicy.OWNED)
                            .timeout(Sandbox.LONG_TIMEOUT)
                            .build()));
            old.kill();
            node.payInTheEnd("key");
            node.bookInTheEnd("key");

            old.restart();
            pool.getHikariPoolMXBean().softEvictConnections();

            assertThatThrownBy(() -> node.book("key")).hasMessageContaining("former primary");
        }
    }

    private static JdbcStore store(Sandbox sandbox) {
        return sandbox.own(JdbcStore.builder(sandbox.pool(4)).timeout(BRIEF).build());
    }

    private static PrivateServer synchronousStandbyOf(PrivateServer primary) {
        PrivateServer standby = primary.startStandby();
        primary.execute("ALTER SYSTEM SET synchronous_standby_names = '*'", "SELECT pg_reload_conf()");
        try (Sandbox sandbox = Sandbox.at(primary.endpoint().jdbcUrl())) {
            eventually()
                    .until(() ->
                            sandbox.number("SELECT count(*) FROM pg_stat_replication WHERE sync_state = 'sync'") == 1);
        }
        return standby;
    }

    private static String urlOf(PrivateServer... servers) {
        String hosts =
                Stream.of(servers).map(server -> "127.0.0.1:" + server.port()).collect(joining(","));
        return servers[0].endpoint().jdbcUrl().replace("127.0.0.1:" + servers[0].port(), hosts);
    }
}
