package dev.semel.jdbc.internal.transaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Call;
import dev.semel.Outcome;
import dev.semel.TransactionalOperation;
import dev.semel.jdbc.Backend;
import dev.semel.jdbc.Ledger;
import dev.semel.jdbc.Ledger.Declined;
import dev.semel.jdbc.Ledger.Node;
import dev.semel.jdbc.Sandbox;
import dev.semel.jdbc.internal.sql.Sql;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A data source sets a tenant in the transaction that it lends. On PostgreSQL a rollback or a commit ends that. */
class DataSourceSettingsTest {
    private static final String TENANT = "SELECT current_setting('shop.tenant', true)";

    @AutoClose
    private final Ledger ledger = new Ledger(Backend.POSTGRESQL.create());

    DataSourceSettingsTest() throws SQLException {}

    @Test
    void theyOutlastABatchsDuplicate() throws Exception {
        Node node = node("READ_COMMITTED");
        node.post("done");

        assertThat(tenantsOf(node, "done", "new").get(1)).isEqualTo(new Outcome.Completed<>("blue", false));
    }

    @Test
    void theyOutlastALockConflict() throws Exception {
        Connection holder = ledger.sandbox.connect();
        holder.setAutoCommit(false);
        ledger.node(1).postAll(holder, List.of("open", "other"));

        assertThat(tenantsOf(node("READ_COMMITTED"), "open", "new").get(1))
                .isEqualTo(new Outcome.Completed<>("blue", false));
    }

    @Test
    void theyOutlastTheDiscoveryOfAStricterIsolationLevel() throws Exception {
        assertThat(node("REPEATABLE_READ").post().run(Call.of("key"), DataSourceSettingsTest::tenant))
                .isEqualTo("blue");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRejectionIsStoredWithThem(boolean optimistic) throws Exception {
        TransactionalOperation<String> post = node("READ_COMMITTED")
                .define()
                .optimistic(optimistic)
                .rejects(Declined.class, Declined::new)
                .build();
        ledger.sandbox.execute(
                "ALTER TABLE semel_records ADD tenant text DEFAULT current_setting('shop.tenant', true)");

        assertThatThrownBy(() -> post.run(Call.of("key"), connection -> {
                    throw new Declined("no");
                }))
                .isInstanceOf(Declined.class);

        List<String> stored =
                Sql.query(ledger.sandbox.connect(), "SELECT tenant FROM semel_records", row -> row.getString(1));
        assertThat(stored).containsExactly("blue");
    }

    @Test
    void aCallDoesNotGetAnOverlappingCallsConnectionWithoutThem() throws Exception {
        TransactionalOperation<String> post = node("READ_COMMITTED").post();

        post.run(Call.of("open"), open -> {
            for (String key : Ledger.keys("key", 0, 20)) {
                assertThat(post.run(Call.of(key), DataSourceSettingsTest::tenant))
                        .isEqualTo("blue");
            }
            return "done";
        });
    }

    private static List<Outcome<String>> tenantsOf(Node node, String... keys) throws SQLException {
        return node.post().runBatch(List.of(keys), Call::of, (connection, fresh) -> List.of(tenant(connection)));
    }

    private static String tenant(Connection connection) throws SQLException {
        return Sql.one(connection, TENANT, row -> row.getString(1));
    }

    private Node node(String isolation) {
        DataSource pool = ledger.sandbox.pool(3, config -> config.setTransactionIsolation("TRANSACTION_" + isolation));
        DataSource withTenant = (DataSource) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {DataSource.class}, (proxy, method, arguments) -> {
                    Object result = method.invoke(pool, arguments);
                    if (result instanceof Connection connection) {
                        connection.setAutoCommit(false);
                        Sql.execute(connection, "SET LOCAL shop.tenant = 'blue'");
                    }
                    return result;
                });
        return ledger.node(withTenant, Sandbox.LONG_TIMEOUT);
    }
}
