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
public final class SqlLeases implements LeaseStore {
    private record Held(String name, long holder) {}

    private final BatchProtocol protocol;
    private final RequestWorker worker;
    private final String take;
    private final String create;
    private final String grant;
    private final String renew;
    private final String release;
    private final String list;
    private final String raise;
    private final String createFree;

    public SqlLeases(Tables tables, BatchProtocol protocol, RequestWorker worker) {
        this.protocol = protocol;
        this.worker = worker;
        // The token comes before the holder, because some databases assign from left to right.
        take = tables.sql("""
                UPDATE {p}leases
                SET token = CASE WHEN holder = ? THEN token ELSE token + 1 END, holder = ?, deadline = {now} + ?
                WHERE name = ? AND (holder IS NULL OR holder = ? OR deadline <= {now})
                """);
        create = tables.sql(
                "INSERT INTO {p}leases (name, holder, token, mark, deadline) VALUES (?, ?, 1, 0, {now} + ?)");
        grant = tables.sql("SELECT CASE WHEN holder = ? THEN 1 ELSE 0 END, token, mark FROM {p}leases WHERE name = ?");
        renew = tables.sql("""
                UPDATE {p}leases SET deadline = {now} + ?, mark = CASE WHEN mark < ? THEN ? ELSE mark END
                WHERE name = ? AND holder = ? AND token = ?
                """);
        release = tables.sql("UPDATE {p}leases SET holder = NULL WHERE name = ? AND holder = ?");
        list = tables.sql("""
                SELECT name, token, mark, CASE WHEN holder IS NOT NULL AND deadline > {now} THEN 1 ELSE 0 END
                FROM {p}leases WHERE name > ? ORDER BY name {limit:?}
                """);
        raise = tables.sql("""
                UPDATE {p}leases
                SET token = CASE WHEN token < ? THEN ? ELSE token END, mark = CASE WHEN mark < ? THEN ? ELSE mark END
                WHERE name = ?
                """);
        createFree = tables.sql("INSERT INTO {p}leases (name, token, mark, deadline) VALUES (?, ?, ?, 0)");
    }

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
        protocol.update(connection, take, holder, holder, term, name, holder);
        Optional<Optional<Grant>> row = SqlFailure.afterWrite(connection, same -> grantOf(same, name, holder));
        if (row.isPresent()) {
            return row.get();
        }
        // If another node inserts first, the duplicate key makes the worker try this operation again.
        protocol.update(connection, create, name, holder, term);
        return Optional.of(new Grant(1, 0));
    }

    /** Returns empty if the name has no row. Otherwise returns the grant, if this holder has it. */
    private Optional<Optional<Grant>> grantOf(Connection connection, byte[] name, long holder) throws SQLException {
        return Sql.first(
                connection,
                grant,
                row -> row.getInt(1) == 1 ? Optional.of(new Grant(row.getLong(2), row.getLong(3))) : Optional.empty(),
                holder,
                name);
    }

    @Override
    public CompletionStage<Boolean> renew(String name, long holder, long token, Duration term, long mark) {
        return worker.submit(Purpose.FOLLOW_UP, connection -> {
            byte[] key = StoredNames.encode(name);
            // A driver that counts only changed rows does not count a second renewal within one millisecond.
            boolean renewed = protocol.update(connection, renew, term.toMillis(), mark, mark, key, holder, token) > 0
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
                    return protocol.update(connection, release, StoredNames.encode(name), holder);
                })
                .thenAccept(count -> {});
    }

    @Override
    public CompletionStage<Page<Lease>> list(@Nullable String cursor, int limit) {
        Sql.Row<Lease> reader = row ->
                new Lease(StoredNames.decode(row.getBytes(1)), row.getLong(2), row.getLong(3), row.getInt(4) == 1);
        return worker.submit(
                Purpose.READ, connection -> SqlPages.byName(connection, list, cursor, limit, reader, Lease::name));
    }

    @Override
    public CompletionStage<Void> raise(String name, long token, long mark) {
        return worker.submit(Purpose.START, connection -> {
                    byte[] key = StoredNames.encode(name);
                    // If another node inserts first, the duplicate key makes the worker try this operation again.
                    return grantOf(connection, key, 0).isPresent()
                            ? protocol.update(connection, raise, token, token, mark, mark, key)
                            : protocol.update(connection, createFree, key, token, Math.max(0, mark));
                })
                .thenAccept(count -> {});
    }
}
