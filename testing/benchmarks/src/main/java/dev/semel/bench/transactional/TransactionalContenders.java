package dev.semel.bench.transactional;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.semel.Semel;
import dev.semel.bench.Contender;
import dev.semel.bench.ContenderResult;
import dev.semel.bench.Contest;
import dev.semel.bench.SqlServer;
import dev.semel.bench.Workload;
import dev.semel.jdbc.JdbcStore;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * An application whose contenders guard business transactions. They share one pool and have tables of their own.
 *
 * <p>The pool has auto-commit off, which saves round trips on MySQL, and is at READ COMMITTED, without which Spring
 * Integration deadlocks there.
 */
public final class TransactionalContenders implements AutoCloseable {

    private static final int KEYS_PER_BATCH = 1_000;

    /** What is done inside a transaction, or with a batch of keys. */
    @FunctionalInterface
    public interface Action<T> {
        void on(T subject) throws SQLException;
    }

    private record Entry(
            Contender contender, Orders orders, @Nullable String records) {}

    private final SqlServer server;
    private final long stored;
    private final HikariDataSource pool;
    private final TransactionTemplate transactions;
    private final List<Entry> entries = new ArrayList<>();
    private final Deque<Runnable> closers = new ArrayDeque<>();

    public TransactionalContenders(SqlServer server, int connections, long stored) {
        this.server = server;
        this.stored = stored;
        HikariConfig config = new HikariConfig();
        config.setJdbcUrl(server.jdbcUrl());
        config.setMaximumPoolSize(connections);
        config.setAutoCommit(false);
        config.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
        pool = new HikariDataSource(config);
        closers.push(pool::close);
        transactions = new TransactionTemplate(new DataSourceTransactionManager(pool));
    }

    public DataSource pool() {
        return pool;
    }

    /** Semel on its defaults. Its records are in the table {@code PREFIXrecords}. */
    public Semel semel(String prefix) {
        JdbcStore store = JdbcStore.builder(pool).tablePrefix(prefix).build();
        closers.push(store::close);
        Semel semel = Semel.builder(store).build();
        closers.push(semel::close);
        return semel;
    }

    /** Has the action store the records that a contender starts with, and gathers statistics as for the peers. */
    public void fill(String table, Action<List<String>> store) throws SQLException {
        for (long left = stored; left > 0; left -= KEYS_PER_BATCH) {
            store.on(randomKeys((int) Math.min(left, KEYS_PER_BATCH)));
        }
        server.analyze(table);
    }

    public static List<String> randomKeys(int count) {
        return Stream.generate(Workload::randomKey).limit(count).toList();
    }

    /** A transaction in plain JDBC. */
    public void inTransaction(Action<Connection> body) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            body.on(connection);
            connection.commit();
        }
    }

    /** A transaction of Spring's, which is the only kind that the peers join. */
    public void inSpringTransaction(Action<Connection> body) {
        transactions.executeWithoutResult(status -> {
            try {
                body.on(DataSourceUtils.getConnection(pool));
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        });
    }

    /** Adds a contender that gains an order for each operation, and a row in {@code records} if it has that table. */
    public void addContender(String name, @Nullable String records, Function<Orders, Contender.Load> load)
            throws SQLException {
        Orders orders = new Orders(server, "orders_" + entries.size());
        entries.add(new Entry(new Contender(name, load.apply(orders)), orders, records));
    }

    /** Runs the contest and counts everyone's rows. Returns the results by name. */
    public Function<String, ContenderResult> run(Contest contest) throws Exception {
        List<ContenderResult> results =
                contest.run(entries.stream().map(Entry::contender).toList());
        for (int i = 0; i < entries.size(); i++) {
            Entry entry = entries.get(i);
            long operations = results.get(i).totalOperations();
            server.expectRows(entry.orders().table(), operations);
            if (entry.records() != null) {
                server.expectRows(entry.records(), stored + operations);
            }
        }
        return name -> results.stream()
                .filter(result -> result.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    @Override
    public void close() {
        closers.forEach(Runnable::run);
    }
}
