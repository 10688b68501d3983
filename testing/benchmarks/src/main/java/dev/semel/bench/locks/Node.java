package dev.semel.bench.locks;

import dev.semel.HeldLock;
import dev.semel.Semel;
import dev.semel.store.Store;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import javax.sql.DataSource;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.integration.jdbc.lock.DefaultLockRepository;
import org.springframework.integration.jdbc.lock.JdbcLockRegistry;
import org.springframework.integration.redis.util.RedisLockRegistry;
import org.springframework.integration.redis.util.RedisLockRegistry.RedisLockType;
import org.springframework.integration.support.locks.LockRegistry;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;

/** One instance of an application, with its own connections and its own view of the locks. */
record Node(Locks locks, Runnable shutDown) {

    /** Runs work under a named lock, and fails if the lock does not come in time. */
    interface Locks {
        void runLocked(String name, Runnable work) throws InterruptedException;
    }

    /** The table that Spring Integration's registry expects. */
    static final String PEER_TABLE = """
            CREATE TABLE INT_LOCK (
                LOCK_KEY CHAR(36) NOT NULL,
                REGION VARCHAR(100) NOT NULL,
                CLIENT_ID CHAR(36),
                CREATED_DATE TIMESTAMP NOT NULL,
                EXPIRED_AFTER TIMESTAMP NOT NULL,
                PRIMARY KEY (LOCK_KEY, REGION))
            """;

    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    static Node semel(Store store) {
        Semel semel = Semel.builder(store).build();
        return new Node(
                (name, work) -> {
                    HeldLock held = semel.lock(name).tryAcquire(TIMEOUT).orElseThrow();
                    try (held) {
                        work.run();
                    }
                },
                () -> {
                    semel.close();
                    store.close();
                });
    }

    static Node jdbcRegistry(DataSource pool, Duration pause) {
        DefaultLockRepository repository = new DefaultLockRepository(pool);
        repository.setTransactionManager(new DataSourceTransactionManager(pool));
        // Without this, a lock that another node has just taken fails the transaction, which then starts again.
        repository.setInsertQuery(repository.getInsertQuery() + " ON CONFLICT DO NOTHING");
        repository.afterPropertiesSet();
        repository.afterSingletonsInstantiated();
        JdbcLockRegistry registry = new JdbcLockRegistry(repository);
        registry.setIdleBetweenTries(pause);
        return new Node(locksOf(registry), repository::close);
    }

    static Node redisRegistry(String url, RedisLockType type) {
        var connections = new LettuceConnectionFactory(LettuceConnectionFactory.createRedisConfiguration(url));
        connections.start();
        RedisLockRegistry registry = new RedisLockRegistry(connections, type.name());
        registry.setRedisLockType(type);
        return new Node(locksOf(registry), () -> {
            registry.destroy();
            connections.destroy();
        });
    }

    private static Locks locksOf(LockRegistry<?> registry) {
        return (name, work) -> {
            Lock lock = registry.obtain(name);
            if (!lock.tryLock(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
                throw new IllegalStateException("The lock " + name + " did not come.");
            }
            try {
                work.run();
            } finally {
                lock.unlock();
            }
        };
    }
}
