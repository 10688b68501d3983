package dev.semel.jdbc.internal.outbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Outbox;
import dev.semel.jdbc.OutboxMessage;
import dev.semel.jdbc.Sandbox;
import dev.semel.jdbc.internal.dialect.OutboxSql;
import dev.semel.jdbc.internal.outbox.OutboxQueue.Candidate;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.Tables;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BatchReaderTest {
    @AutoClose
    private final Sandbox database = Sandbox.sqlite();

    @Test
    void aReadLoadsTwoBatchesAtMostIfTheTakenRowsWereDeletedJustBefore() throws SQLException {
        JdbcStore store = database.store();
        Outbox outbox = Outbox.create(store, "shop");
        Connection connection = database.connect();
        connection.setAutoCommit(false);
        outbox.addAll(connection, Collections.nCopies(1_000, OutboxMessage.of("orders", "a", "small")));
        outbox.addAll(connection, Collections.nCopies(400, OutboxMessage.of("orders", "a", "x".repeat(60_000))));
        connection.commit();
        database.execute("DELETE FROM semel_outbox WHERE seq <= 1000");
        List<Long> scattered =
                LongStream.rangeClosed(1, 500).map(n -> 2 * n).boxed().toList();
        Tables tables = Sandbox.tablesOf(store);
        Weighing statements = new Weighing(tables);

        BatchReader.Read read = new BatchReader(new OutboxQueue(tables, statements)).next(connection, scattered);

        assertThat(read.rows().get(0).seq()).isEqualTo(1_001);
        assertThat(statements.loadedBytes).isLessThanOrEqualTo(2L * OutboxFormat.MAX_BYTES);
    }

    private static final class Weighing extends OutboxSql {
        long loadedBytes;

        Weighing(Tables tables) {
            super(tables);
        }

        @Override
        public <T> List<T> readOldest(Connection connection, String query, Oldest oldest, Sql.Row<T> reader)
                throws SQLException {
            List<T> rows = super.readOldest(connection, query, oldest, reader);
            for (T row : rows) {
                if (row instanceof Candidate candidate && candidate.body() != null) {
                    loadedBytes += candidate.size();
                }
            }
            return rows;
        }
    }
}
