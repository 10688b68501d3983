package dev.semel.jdbc.internal.dialect.mysql;

import dev.semel.jdbc.internal.dialect.OutboxSql;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.Tables;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** The relay's statements for MySQL and MariaDB. */
final class MysqlOutboxSql extends OutboxSql {

    MysqlOutboxSql(Tables tables) {
        super(tables);
    }

    @Override
    public <T> List<T> readOldest(Connection connection, String query, Sql.Row<T> reader, Object... values)
            throws SQLException {
        // For the next statement alone. A pool that reads uncommitted rows would publish what is rolled back.
        Sql.execute(connection, "SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
        return super.readOldest(connection, query, reader, values);
    }

    @Override
    public String update(String assignments, List<Long> seqs) {
        return "UPDATE " + joinedTo(seqs) + " SET " + assignments;
    }

    @Override
    public String delete(List<Long> seqs) {
        return "DELETE o FROM " + joinedTo(seqs);
    }

    /** With an IN list, InnoDB prefers to scan a small table, and a write that scans waits for every uncommitted row. */
    private String joinedTo(List<Long> seqs) {
        return "JSON_TABLE('[" + commas(seqs) + "]', '$[*]' COLUMNS (n BIGINT PATH '$')) j "
                + tables.sql("STRAIGHT_JOIN {p}outbox o FORCE INDEX (PRIMARY) ON o.seq = j.n");
    }
}
