package dev.semel.jdbc.internal.store.contract;

import com.zaxxer.hikari.HikariConfig;
import dev.semel.jdbc.Sandbox;
import dev.semel.store.Store;
import dev.semel.testkit.StoreContract;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;

/** The store contract, on one database and one pool for all of its tests. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class PooledContract extends StoreContract {
    private Sandbox sandbox;
    private DataSource pool;

    abstract Sandbox createSandbox() throws SQLException;

    void configure(HikariConfig config) {}

    @BeforeAll
    final void openPool() throws SQLException {
        sandbox = createSandbox();
        pool = sandbox.pool(6, this::configure);
    }

    @AfterAll
    final void closePool() {
        if (sandbox != null) {
            sandbox.close();
        }
    }

    @Override
    protected final Store openStore() {
        return sandbox.builder(pool).timeout(Sandbox.LONG_TIMEOUT).build();
    }
}
