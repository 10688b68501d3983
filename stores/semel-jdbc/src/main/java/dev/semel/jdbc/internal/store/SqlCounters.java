package dev.semel.jdbc.internal.store;

import dev.semel.jdbc.internal.batch.BatchProtocol;
import dev.semel.jdbc.internal.batch.RequestWorker;
import dev.semel.jdbc.internal.batch.StoreRequest.Purpose;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.store.CounterStore;
import dev.semel.store.Page;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Counters, the same in every dialect: a read, then a compare-and-set that commits by itself. Java computes the sum,
 * because some databases turn an integer that overflows into a float. An operation that loses a race is tried again.
 */
public record SqlCounters(Tables tables, BatchProtocol protocol, RequestWorker worker) implements CounterStore {
    private static final String READ = "SELECT total FROM {p}counters WHERE name = ?";
    private static final String CREATE = "INSERT INTO {p}counters (name, total) VALUES (?, ?)";
    private static final String ADVANCE = "UPDATE {p}counters SET total = ? WHERE name = ? AND total = ?";
    private static final String LIST = "SELECT name, total FROM {p}counters WHERE name > ? ORDER BY name {limit:?}";

    @Override
    public CompletionStage<Long> initialize(String name, long value) {
        return worker.submit(Purpose.START, connection -> {
            byte[] key = StoredNames.encode(name);
            Optional<Long> total = read(connection, key);
            return total.isPresent() ? total.get() : create(connection, key, value);
        });
    }

    @Override
    public CompletionStage<Long> add(String name, long amount) {
        return worker.submit(Purpose.START, connection -> {
            if (amount <= 0) {
                throw SqlFailure.REFUSED.exception(
                        "a counter only grows, so the amount must be positive, not " + amount);
            }
            byte[] key = StoredNames.encode(name);
            Optional<Long> total = read(connection, key);
            return total.isPresent() ? advance(connection, key, total.get(), amount) : create(connection, key, amount);
        });
    }

    private Optional<Long> read(Connection connection, byte[] name) throws SQLException {
        return Sql.first(connection, tables.sql(READ), row -> row.getLong(1), (Object) name);
    }

    private long create(Connection connection, byte[] name, long total) throws SQLException {
        protocol.update(connection, tables.sql(CREATE), name, total);
        return total;
    }

    private long advance(Connection connection, byte[] name, long total, long amount) throws SQLException {
        if (total > Long.MAX_VALUE - amount) {
            throw SqlFailure.REFUSED.exception("adding " + amount + " to a counter at " + total + " would overflow it");
        }
        if (protocol.update(connection, tables.sql(ADVANCE), total + amount, name, total) == 0) {
            throw SqlFailure.RACED.exception("another node advanced the counter first");
        }
        return total + amount;
    }

    @Override
    public CompletionStage<Page<Counter>> list(@Nullable String cursor, int limit) {
        Sql.Row<Counter> reader = row -> new Counter(StoredNames.decode(row.getBytes(1)), row.getLong(2));
        return worker.submit(
                Purpose.READ,
                connection -> SqlPages.byName(connection, tables.sql(LIST), cursor, limit, reader, Counter::name));
    }
}
