package dev.semel.jdbc.internal.dialect.mysql;

import dev.semel.jdbc.internal.batch.BatchProtocol;
import dev.semel.jdbc.internal.batch.RequestBatch;
import dev.semel.jdbc.internal.batch.StoreRequest;
import dev.semel.jdbc.internal.dialect.mysql.MysqlStatements.Bound;
import dev.semel.jdbc.internal.sql.DatabaseTraits;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * MySQL and MariaDB. A batch is one statement that commits by itself, so it holds one kind of write. The server does
 * not say which rows a statement changed. If it changed some but not all, reading the stamps back shows which.
 */
public final class MysqlProtocol implements BatchProtocol {
    private final MysqlStatements statements;
    private final MysqlCapabilities capabilities;
    private final MysqlSessions sessions;
    private final DatabaseTraits dialect;
    private volatile boolean lastClaimsFoundRecords;

    public MysqlProtocol(Tables tables, MysqlCapabilities capabilities) {
        this.statements = new MysqlStatements(tables);
        this.capabilities = capabilities;
        this.sessions = new MysqlSessions(capabilities, statements.frequent());
        this.dialect = tables.dialect();
    }

    @Override
    public Sql.Action prepare(Connection connection) throws SQLException {
        return sessions.prepare(connection);
    }

    @Override
    public boolean suitsAnyThread(Connection connection) {
        return sessions.isPlain(connection);
    }

    @Override
    public boolean mixesWrites() {
        return false;
    }

    @Override
    public RequestBatch.Result apply(Connection connection, RequestBatch batch) throws SQLException {
        RequestBatch.Result result = new RequestBatch.Result();
        if (!batch.claims().isEmpty()) {
            claim(connection, batch, result);
        } else if (!batch.replacements().isEmpty()) {
            result.written().addAll(replace(connection, batch.replacements()));
            SqlFailure.afterWrite(connection, same -> read(same, batch.wanted(Set.of()), batch, result));
        } else {
            read(connection, batch.wanted(Set.of()), batch, result);
            for (StoreRequest.Remove request : batch.removals()) {
                if (sessions.update(connection, statements.remove(request)) > 0) {
                    result.written().add(request.id);
                }
            }
        }
        return result;
    }

    private void claim(Connection connection, RequestBatch batch, RequestBatch.Result result) throws SQLException {
        Map<RecordId, Long> stamps = new HashMap<>();
        batch.claims().forEach(write -> stamps.put(write.id(), write.stamp()));
        Bound insert = statements.claim(batch.claims());
        List<StoredRecord> seen = new ArrayList<>();
        int inserted;
        // Joined statements go as text, which is slower unless it saves the trip of the read.
        if (capabilities.joinsStatements() && (lastClaimsFoundRecords || !sessions.preparesOnServer(connection))) {
            Bound read = statements.read(batch.wanted(Set.of()), batch);
            inserted = insertAndRead(connection, insert, read, row -> seen.add(result.addLimited(row)));
        } else {
            inserted = sessions.update(connection, insert);
            Set<RecordId> wanted = batch.wanted(inserted == stamps.size() ? stamps.keySet() : Set.of());
            seen.addAll(SqlFailure.afterWrite(connection, same -> read(same, wanted, batch, result)));
        }
        lastClaimsFoundRecords = inserted < stamps.size();
        if (inserted == stamps.size()) {
            result.written().addAll(stamps.keySet());
        } else if (inserted > 0) {
            seen.stream()
                    .filter(record -> Objects.equals(stamps.get(record.id()), record.stamp()))
                    .forEach(record -> result.written().add(record.id()));
        }
        // An expired record already counts as absent, so deleting it changes nothing. Its claim is tried again.
        if (!result.expired().isEmpty()) {
            SqlFailure.afterWrite(
                    connection, same -> sessions.update(same, statements.deleteExpired(result.expired())));
        }
    }

    /** Sends both at once, and returns how many rows were inserted. The insert commits before the read begins. */
    private int insertAndRead(Connection connection, Bound insert, Bound read, Sql.Row<?> reader) throws SQLException {
        boolean compound = capabilities.mariadb();
        String script = insert.sql() + ";\nSELECT ROW_COUNT();\n" + read.sql();
        String sql = compound ? "BEGIN NOT ATOMIC\n" + script + ";\nEND" : script;
        List<@Nullable Object> values = new ArrayList<>(insert.values());
        values.addAll(read.values());
        capabilities.checkFits(sql, values);
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            Sql.bind(statement, values.toArray());
            if (compound) {
                statement.execute();
            } else {
                // For execute(), MySQL's driver would spend a round trip on asking whether the session is read-only.
                statement.executeUpdate();
            }
            return SqlFailure.afterWrite(connection, same -> {
                if (!compound) {
                    statement.getMoreResults();
                }
                int inserted = Sql.readAll(statement.getResultSet(), row -> row.getInt(1))
                        .get(0);
                statement.getMoreResults();
                Sql.readAll(statement.getResultSet(), reader);
                return inserted;
            });
        }
    }

    private List<RecordId> replace(Connection connection, Collection<StoreRequest.Replace> requests)
            throws SQLException {
        int replaced = requests.size() == 1
                ? replaceOne(connection, requests.iterator().next())
                : sessions.update(connection, statements.replaceAll(requests));
        List<RecordId> ids =
                requests.stream().map(request -> request.write.id()).toList();
        if (replaced == 0 || replaced == ids.size()) {
            return ids.subList(0, replaced);
        }
        Map<RecordId, Long> stamps = new HashMap<>();
        Sql.Row<Boolean> note = row -> stamps.put(RecordId.of(row.getBytes(1)), row.getLong(2)) == null;
        SqlFailure.afterWrite(connection, same -> sessions.query(same, statements.stamps(ids), note));
        // A write that keeps the stamp cannot be detected, and reporting it as not applied is always safe.
        return requests.stream()
                .filter(request -> request.write.stamp() != request.stamp)
                .map(request -> request.write)
                .filter(write -> Objects.equals(stamps.get(write.id()), write.stamp()))
                .map(Write::id)
                .toList();
    }

    private int replaceOne(Connection connection, StoreRequest.Replace request) throws SQLException {
        try {
            return sessions.update(connection, statements.replace(request));
        } catch (SQLException e) {
            if (capabilities.mariadb() && SqlFailure.of(dialect, e) == SqlFailure.BLOCKED) {
                return 0;
            }
            throw e;
        }
    }

    private List<StoredRecord> read(
            Connection connection, Set<RecordId> ids, RequestBatch batch, RequestBatch.Result result)
            throws SQLException {
        return ids.isEmpty() ? List.of() : sessions.query(connection, statements.read(ids, batch), result::addLimited);
    }

    @Override
    public <T> T inTransaction(Connection connection, Sql.Work<T> work) throws SQLException {
        return Sql.inTransaction(connection, "BEGIN", work);
    }

    @Override
    public void checkFits(String sql, @Nullable Object[] values) throws SQLException {
        capabilities.checkFits(sql, Arrays.asList(values));
    }

    @Override
    public int purge(Connection connection, int limit) throws SQLException {
        return sessions.update(connection, statements.purge(limit));
    }
}
