package dev.semel.jdbc.internal.store;

import dev.semel.jdbc.internal.batch.BatchProtocol;
import dev.semel.jdbc.internal.batch.RequestWorker;
import dev.semel.jdbc.internal.batch.StoreRequest.Purpose;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.store.LeaseStore;
import dev.semel.store.Page;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Named leases, the same in every dialect. Each change is one conditional statement that commits by itself, so a frozen
 * node holds no row lock that would block the next holder.
 */
public record SqlLeases(Tables tables, BatchProtocol protocol, RequestWorker worker) implements LeaseStore {
    private record Held(String name, long holder) {}

    // The token comes before the holder, because some databases assign from left to right.
    private static final String TAKE = """
            UPDATE {p}leases
            SET token = CASE WHEN holder = ? THEN token ELSE token + 1 END, holder = ?, deadline = {now} + ?
            WHERE name = ? AND (holder IS NULL OR holder = ? OR deadline <= {now})
            """;
    private static final String CREATE =
            "INSERT INTO {p}leases (name, holder, token, mark, deadline) VALUES (?, ?, 1, 0, {now} + ?)";
    private static final String GRANT =
            "SELECT CASE WHEN holder = ? THEN 1 ELSE 0 END, token, mark FROM {p}leases WHERE name = ?";
    private static final String RENEW = """
            UPDATE {p}leases SET deadline = {now} + ?, mark = CASE WHEN mark < ? THEN ? ELSE mark END
            WHERE name = ? AND holder = ? AND token = ?
            """;
    private static final String RELEASE = "UPDATE {p}leases SET holder = NULL WHERE name = ? AND holder = ?";
    private static final String LIST = """
            SELECT name, token, mark, CASE WHEN holder IS NOT NULL AND deadline > {now} THEN 1 ELSE 0 END
            FROM {p}leases WHERE name > ? ORDER BY name {limit:?}
            """;
    private static final String RAISE = """
            UPDATE {p}leases
            SET token = CASE WHEN token < ? THEN ? ELSE token END, mark = CASE WHEN mark < ? THEN ? ELSE mark END
            WHERE name = ?
            """;
    private static final String CREATE_FREE = "INSERT INTO {p}leases (name, token, mark, deadline) VALUES (?, ?, ?, 0)";

    @Override
    public CompletionStage<Optional<Grant>> acquire(String name, long holder, Duration term) {
        return worker.submit(Purpose.START, connection -> {
            Optional<Grant> granted = acquire(connection, StoredNames.encode(name), holder, term.toMillis());
            if (granted.isPresent()) {
                worker.heldConnection().leaseStarted(new Held(name, holder), term);
            }
            return granted;
        });
    }

    private Optional<Grant> acquire(Connection connection, byte[] name, long holder, long term) throws SQLException {
        protocol.update(connection, tables.sql(TAKE), holder, holder, term, name, holder);
        Optional<Optional<Grant>> row = SqlFailure.afterWrite(connection, same -> grantOf(same, name, holder));
        if (row.isPresent()) {
            return row.get();
        }
        // If another node inserts first, the duplicate key makes the worker try this operation again.
        protocol.update(connection, tables.sql(CREATE), name, holder, term);
        return Optional.of(new Grant(1, 0));
    }

    /** Returns empty if the name has no row. Otherwise returns the grant, if this holder has it. */
    private Optional<Optional<Grant>> grantOf(Connection connection, byte[] name, long holder) throws SQLException {
        return Sql.first(
                connection,
                tables.sql(GRANT),
                row -> row.getInt(1) == 1 ? Optional.of(new Grant(row.getLong(2), row.getLong(3))) : Optional.empty(),
                holder,
                name);
    }

    @Override
    public CompletionStage<Boolean> renew(String name, long holder, long token, Duration term, long mark) {
        return worker.submit(Purpose.FOLLOW_UP, connection -> {
            byte[] key = StoredNames.encode(name);
            // A driver that counts only changed rows does not count a second renewal within one millisecond.
            boolean renewed =
                    protocol.update(connection, tables.sql(RENEW), term.toMillis(), mark, mark, key, holder, token) > 0
                            || grantOf(connection, key, holder)
                                    .flatMap(held -> held)
                                    .filter(held -> held.token() == token)
                                    .isPresent();
            worker.heldConnection().leaseStarted(new Held(name, holder), renewed ? term : Duration.ZERO);
            return renewed;
        });
    }

    @Override
    public CompletionStage<Void> release(String name, long holder) {
        return worker.submit(Purpose.FOLLOW_UP, connection -> {
                    worker.heldConnection().leaseEnded(new Held(name, holder));
                    return protocol.update(connection, tables.sql(RELEASE), StoredNames.encode(name), holder);
                })
                .thenAccept(count -> {});
    }

    @Override
    public CompletionStage<Page<Lease>> list(@Nullable String cursor, int limit) {
        Sql.Row<Lease> reader = row ->
                new Lease(StoredNames.decode(row.getBytes(1)), row.getLong(2), row.getLong(3), row.getInt(4) == 1);
        return worker.submit(
                Purpose.READ,
                connection -> SqlPages.byName(connection, tables.sql(LIST), cursor, limit, reader, Lease::name));
    }

    @Override
    public CompletionStage<Void> raise(String name, long token, long mark) {
        return worker.submit(Purpose.START, connection -> {
                    byte[] key = StoredNames.encode(name);
                    // If another node inserts first, the duplicate key makes the worker try this operation again.
                    return grantOf(connection, key, 0).isPresent()
                            ? protocol.update(connection, tables.sql(RAISE), token, token, mark, mark, key)
                            : protocol.update(connection, tables.sql(CREATE_FREE), key, token, Math.max(0, mark));
                })
                .thenAccept(count -> {});
    }
}
