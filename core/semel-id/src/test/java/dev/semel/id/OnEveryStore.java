package dev.semel.id;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.jdbc.JdbcStore;
import dev.semel.redis.RedisStore;
import dev.semel.store.MemoryStore;
import dev.semel.store.Store;
import dev.semel.testing.Database;
import dev.semel.testing.Server;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.UUID;
import javax.sql.DataSource;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs a subclass's tests once on each kind of store. The tests share the store, and each has a namespace. */
@ParameterizedClass
@EnumSource(OnEveryStore.Kind.class)
abstract class OnEveryStore {

    enum Kind {
        MEMORY,
        SQLITE,
        H2,
        POSTGRESQL,
        MYSQL,
        MARIADB,
        REDIS
    }

    private static final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private static Store store;
    private static HikariDataSource pool;

    @Parameter
    Kind kind;

    final String namespace = UUID.randomUUID().toString();

    @BeforeParameterizedClassInvocation
    static void open(Kind kind, @TempDir Path directory) {
        pool = null;
        store = closeLater(
                switch (kind) {
                    case MEMORY -> MemoryStore.create();
                    case SQLITE -> onPoolOfTwo("jdbc:sqlite:" + directory.resolve("ids.db") + "?journal_mode=WAL");
                    case H2 -> onPoolOfTwo("jdbc:h2:mem:" + UUID.randomUUID());
                    case POSTGRESQL, MYSQL, MARIADB -> {
                        Database database =
                                closeLater(Server.valueOf(kind.name()).freshDatabase());
                        yield onPoolOfTwo(database.jdbcUrl());
                    }
                    case REDIS -> RedisStore.create(Server.REDIS.storeUrl());
                });
    }

    @AfterParameterizedClassInvocation
    static void close() throws Exception {
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
    }

    static Store store() {
        return store;
    }

    /** The pool that a SQL store shares with the application. */
    static Optional<DataSource> pool() {
        return Optional.ofNullable(pool);
    }

    private static Store onPoolOfTwo(String jdbcUrl) {
        pool = closeLater(new HikariDataSource());
        pool.setJdbcUrl(jdbcUrl);
        pool.setMaximumPoolSize(2);
        return JdbcStore.create(pool);
    }

    private static <T extends AutoCloseable> T closeLater(T resource) {
        opened.push(resource);
        return resource;
    }
}
