package dev.semel.jdbc.internal.store;

import dev.semel.jdbc.internal.batch.RequestWorker;
import dev.semel.jdbc.internal.batch.StoreRequest.Purpose;
import dev.semel.jdbc.internal.sql.RecordRows;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.store.Edit;
import dev.semel.store.HistoryEntry;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Edits and copies of records, the same on every dialect. Each is one transaction, outside the batches. */
public record SqlEdits(Database database, RequestWorker worker, SqlHistory history) {
    private static final String LOCK = """
            SELECT 1 FROM {p}records WHERE id = ? AND stamp = ? AND (NOT completed OR deadline > {now}) {skip locked}
            """;
    private static final String OVERWRITE =
            "UPDATE {p}records " + RecordRows.ASSIGNMENTS + "WHERE id = ? AND stamp = ?";
    private static final String DELETE = "DELETE FROM {p}records WHERE id = ? AND stamp = ?";
    private static final String FIND = "SELECT " + RecordRows.SUMMARY_COLUMNS + " FROM {p}records r WHERE id IN (%s)";
    private static final String INSERT = """
            INSERT INTO {p}records (id, stamp, completed, created_at, deadline, header, payload)
            VALUES (?, ?, ?, ?, ?, ?, ?)
            """;

    public CompletionStage<Boolean> edit(Edit edit) {
        Write write = edit.write();
        return worker.submit(Purpose.FOLLOW_UP, write == null ? 0 : write.payloadLength(), connection -> {
            if (edit.entry() != null) {
                history.checkAvailable();
            }
            boolean changed = database.protocol().inTransaction(connection, open -> edit(open, edit));
            if (changed) {
                worker.trackLease(edit);
            }
            return changed;
        });
    }

    /** Locks the record first, so that the change and its entry are both made or both left out. */
    private boolean edit(Connection connection, Edit edit) throws SQLException {
        if (Sql.query(connection, sql(LOCK), row -> true, edit.id().bytes(), edit.stamp())
                .isEmpty()) {
            return false;
        }
        Write write = edit.write();
        if (write == null) {
            Sql.update(connection, sql(DELETE), edit.id().bytes(), edit.stamp());
        } else {
            Sql.update(
                    connection,
                    sql(OVERWRITE),
                    checked(OVERWRITE, write.header(), RecordRows.replacement(edit.stamp(), write)));
        }
        HistoryEntry entry = edit.entry();
        if (entry != null) {
            history.insert(connection, entry);
        }
        return true;
    }

    public CompletionStage<Void> putIfAbsent(List<StoredRecord> copies) {
        long bytes = copies.stream()
                .mapToLong(copy -> (long) copy.header().length + copy.payload().length)
                .sum();
        return worker.submit(
                        Purpose.START,
                        bytes,
                        connection -> database.protocol().inTransaction(connection, open -> {
                            for (List<StoredRecord> part : SqlPages.split(copies)) {
                                insertAbsent(open, part);
                            }
                            return true;
                        }))
                .thenAccept(done -> {});
    }

    /** The primary key decides. If another writer inserts an id meanwhile, the duplicate key repeats the request. */
    private void insertAbsent(Connection connection, List<StoredRecord> copies) throws SQLException {
        Object[] ids = copies.stream().map(copy -> copy.id().bytes()).toArray();
        Set<RecordId> present = new HashSet<>();
        for (StoredRecord found :
                Sql.query(connection, sql(FIND).formatted(Sql.repeat("?", ids.length)), RecordRows::summary, ids)) {
            if (RecordRows.expired(found)) {
                Sql.update(connection, sql(DELETE), found.id().bytes(), found.stamp());
            } else {
                present.add(found.id());
            }
        }
        try (PreparedStatement insert = connection.prepareStatement(sql(INSERT))) {
            for (StoredRecord copy : copies) {
                if (present.add(copy.id())) {
                    Object[] row = {
                        copy.id().bytes(),
                        copy.stamp(),
                        copy.completed(),
                        copy.createdAt(),
                        copy.deadline(),
                        copy.header(),
                        copy.payload()
                    };
                    Sql.bind(insert, checked(INSERT, copy.header(), row)).addBatch();
                }
            }
            insert.executeBatch();
        }
    }

    /** Returns the values of a statement, unless the database would cut them short or drop the connection. */
    private @Nullable Object[] checked(String template, byte[] header, @Nullable Object[] values) throws SQLException {
        if (header.length > Write.MAX_HEADER_BYTES) {
            throw SqlFailure.NO_ROOM.exception(
                    "a header has at most " + Write.MAX_HEADER_BYTES + " bytes, not " + header.length);
        }
        database.protocol().checkFits(sql(template), values);
        return values;
    }

    private String sql(String template) {
        return database.tables().sql(template);
    }
}
