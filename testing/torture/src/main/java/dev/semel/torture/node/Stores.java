package dev.semel.torture.node;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.jdbc.JdbcStore;
import dev.semel.redis.RedisStore;
import dev.semel.store.Store;
import java.nio.file.Path;
import java.time.Duration;

/** Opens a node's store. */
public final class Stores {
    private static final String SQLITE = "jdbc:sqlite:";
    private static final int POOL_SIZE = 10;

    private Stores() {}

    /** Opens the store at a JDBC URL or a Redis URL. */
    public static Store open(String url, int node, Duration storeTimeout) {
        if (url.startsWith(SQLITE)) {
            return Node.retryUntilStoreIsUp(() -> JdbcStore.sqlite(Path.of(url.substring(SQLITE.length()))));
        }
        if (url.startsWith("redis:")) {
            return Node.retryUntilStoreIsUp(
                    () -> RedisStore.create(url + "?timeout=" + storeTimeout.toMillis() + "ms"));
        }
        Duration timeout = storeTimeout.multipliedBy(3).dividedBy(2);
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        // Transactions take another path above READ COMMITTED, and both must agree. Left to find the level itself,
        // HikariCP never connects again if its first connection breaks while it asks.
        pool.setTransactionIsolation(node == 2 ? "TRANSACTION_REPEATABLE_READ" : "TRANSACTION_READ_COMMITTED");
        pool.setMaximumPoolSize(POOL_SIZE);
        pool.setMinimumIdle(2);
        pool.setConnectionTimeout(timeout.toMillis());
        pool.setValidationTimeout(storeTimeout.toMillis());
        pool.setInitializationFailTimeout(-1);
        return Node.retryUntilStoreIsUp(
                () -> JdbcStore.builder(pool).timeout(timeout).build());
    }
}
