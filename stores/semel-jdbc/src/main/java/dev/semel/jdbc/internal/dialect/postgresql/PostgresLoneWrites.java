package dev.semel.jdbc.internal.dialect.postgresql;

import dev.semel.jdbc.internal.batch.RequestBatch;
import dev.semel.jdbc.internal.batch.StoreRequest;
import dev.semel.jdbc.internal.sql.RecordRows;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.store.RecordId;
import dev.semel.store.Write;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Tries a batch's only write as a statement that returns no rows, which costs server and driver less. It covers the
 * usual case alone: a new key, or a row that nobody has locked. If it writes nothing, the batch's own statements decide.
 */
final class PostgresLoneWrites {
    private static final String CLAIM = """
            INSERT INTO {p}records (id, stamp, completed, created_at, deadline, header, payload)
            SELECT ?, ?, ?, {now}, {now} + ?, ?, ?
            WHERE CASE WHEN EXISTS (SELECT FROM {p}records WHERE id = ?) THEN FALSE
                       ELSE pg_try_advisory_xact_lock(?) END
            """;

    private static final String REPLACE = PostgresClaimSql.REPLACE + " AND xmax = 0";

    private final Tables tables;
    private final String claim;
    private final String replace;

    PostgresLoneWrites(Tables tables) {
        this.tables = tables;
        this.claim = tables.sql(CLAIM);
        this.replace = tables.sql(REPLACE);
    }

    /** Returns the id that was written, or null if the batch is still to be sent. The statement commits by itself. */
    @Nullable
    RecordId tryWrite(Connection connection, RequestBatch batch, boolean expectsNewKey) throws SQLException {
        if (batch.size() != 1) {
            return null;
        }
        for (StoreRequest.Replace request : batch.replacements()) {
            if (Sql.update(connection, replace, RecordRows.replacement(request.stamp, request.write)) == 1) {
                return request.write.id();
            }
        }
        if (expectsNewKey) {
            for (Write write : batch.claims()) {
                if (Sql.update(connection, claim, valuesOfClaim(write)) == 1) {
                    return write.id();
                }
            }
        }
        return null;
    }

    private @Nullable Object[] valuesOfClaim(Write write) {
        byte[] id = write.id().bytes();
        return new @Nullable Object[] {
            id,
            write.stamp(),
            write.completed(),
            RecordRows.term(write),
            write.header(),
            write.requirePayload(),
            id,
            tables.lockKey(write.id())
        };
    }
}
