package dev.semel.jdbc.internal.guard;

import dev.semel.jdbc.internal.sql.DatabaseTraits;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.UnaryOperator;

/** A writer for databases that have {@code INSERT ... ON CONFLICT}. */
public class OnConflictWriter extends TableWriter {

    protected OnConflictWriter(
            Connection connection,
            DatabaseTraits dialect,
            List<Identifier> name,
            String quote,
            UnaryOperator<String> storedCase) {
        super(connection, dialect, name, quote, storedCase);
    }

    /** The database itself refuses ON CONFLICT for columns that are not a unique key. */
    @Override
    public void requireUnique(List<Identifier> key) {}

    @Override
    public boolean insertOnce(ColumnValues key, ColumnValues row) throws SQLException {
        return runInsert(onConflict(key, row) + "DO NOTHING", row) > 0;
    }

    @Override
    public void upsert(ColumnValues key, ColumnValues row) throws SQLException {
        runInsert(onConflict(key, row) + "DO UPDATE SET " + each(row.without(key), "%1$s = excluded.%1$s", ", "), row);
    }

    private String onConflict(ColumnValues key, ColumnValues row) {
        return insert(row) + " ON CONFLICT (" + each(key, "%s", ", ") + ") ";
    }

    protected int runInsert(String sql, ColumnValues row) throws SQLException {
        return update(sql, row.values());
    }
}
