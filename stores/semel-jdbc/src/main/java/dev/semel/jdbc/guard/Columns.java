package dev.semel.jdbc.guard;

import dev.semel.jdbc.internal.guard.ColumnValues;
import dev.semel.jdbc.internal.guard.ColumnValues.Column;
import dev.semel.jdbc.internal.guard.Identifier;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Values for some of one row's columns, the key's among them. Each is bound as a parameter: an enum as its name, and
 * anything else as {@link java.sql.PreparedStatement#setObject(int, Object)} takes it. Immutable.
 */
public final class Columns {
    private static final int MAX_COLUMNS = 1_000;

    final ColumnValues values;

    private Columns(List<Column> columns) {
        values = new ColumnValues(columns);
    }

    /**
     * Returns a value for one column.
     *
     * @throws IllegalArgumentException if the name is not valid; see {@link GuardedTable}
     */
    public static Columns of(String column, @Nullable Object value) {
        return new Columns(List.of()).and(column, value);
    }

    /**
     * Returns these values and one more.
     *
     * @throws IllegalArgumentException if the name is not valid or is here already, or there are 1,000 columns
     */
    public Columns and(String column, @Nullable Object value) {
        Identifier name = Identifier.of(column);
        if (values.has(name)) {
            throw new IllegalArgumentException("The column " + name + " is given twice");
        }
        if (values.columns().size() == MAX_COLUMNS) {
            throw new IllegalArgumentException("A guarded write has at most " + MAX_COLUMNS + " columns");
        }
        List<Column> more = new ArrayList<>(values.columns());
        more.add(new Column(name, value));
        return new Columns(more);
    }

    /** Returns the names only, because values may be personal data. */
    @Override
    public String toString() {
        return "Columns " + values.names();
    }
}
