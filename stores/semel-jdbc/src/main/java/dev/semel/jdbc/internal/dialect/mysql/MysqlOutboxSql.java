package dev.semel.jdbc.internal.dialect.mysql;

import dev.semel.jdbc.internal.dialect.OutboxSql;
import dev.semel.jdbc.internal.dialect.SeqRange;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.Tables;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** The outbox's statements for MySQL and MariaDB. */
final class MysqlOutboxSql extends OutboxSql {
    /** MariaDB turns a list of 1,000 values into a join, which may scan and lock a whole table. */
    private static final int MAX_LIST_SIZE = 500;

    private static final int MAX_INSERT_BYTES = 256 << 10;
    private static final int MIN_RANGE_SIZE = 4;

    MysqlOutboxSql(Tables tables) {
        super(tables);
    }

    /** Unless it has {@code rewriteBatchedStatements}, MySQL's driver makes a round trip for each row of a batch. */
    @Override
    public void insert(Connection connection, List<NewRow> rows) throws SQLException {
        for (int from = 0, to = 0; from < rows.size(); from = to) {
            long bytes = rows.get(to++).body().length;
            while (to < rows.size()
                    && to - from < MAX_LIST_SIZE
                    && bytes + rows.get(to).body().length <= MAX_INSERT_BYTES) {
                bytes += rows.get(to++).body().length;
            }
            Sql.update(
                    connection,
                    tables.sql(INSERT) + " " + Sql.repeat(tables.sql(INSERTED_ROW), to - from),
                    rows.subList(from, to).stream()
                            .flatMap(row -> row.values().stream())
                            .toArray());
        }
    }

    @Override
    public <T> List<T> readOldest(Connection connection, String query, Oldest oldest, Sql.Row<T> reader)
            throws SQLException {
        // For the next statement alone. A pool that reads uncommitted rows would publish what is rolled back.
        Sql.execute(connection, "SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
        return super.readOldest(connection, query, oldest, reader);
    }

    /**
     * A scan finds the end of a range by locking the next row, and would wait if that is uncommitted. So each range stops
     * one row early, and its last row is looked up by itself.
     */
    @Override
    public String condition(List<Long> seqs) {
        StringJoiner conditions = new StringJoiner(" OR ");
        List<Long> single = new ArrayList<>();
        for (SeqRange range : SeqRange.of(seqs)) {
            if (range.size() >= MIN_RANGE_SIZE) {
                conditions.add("seq BETWEEN " + range.first() + " AND " + (range.last() - 1));
                single.add(range.last());
            } else {
                range.seqs().forEach(single::add);
            }
        }
        for (int from = 0; from < single.size(); from += MAX_LIST_SIZE) {
            conditions.add(super.condition(single.subList(from, Math.min(from + MAX_LIST_SIZE, single.size()))));
        }
        // Always true. If a statement names no other column, MySQL may scan the whole primary key despite the hint.
        return "(" + conditions + ") AND failures >= 0";
    }

    @Override
    public String update(String assignments, List<Long> seqs) {
        return "UPDATE " + byPrimaryKey() + " SET " + assignments + " WHERE " + condition(seqs);
    }

    @Override
    public String delete(List<Long> seqs) {
        return "DELETE o FROM " + byPrimaryKey() + " WHERE " + condition(seqs);
    }

    /** InnoDB would prefer to scan a small table, and a write that scans waits for every uncommitted row. */
    private String byPrimaryKey() {
        return tables.sql("{p}outbox o FORCE INDEX (PRIMARY)");
    }
}
