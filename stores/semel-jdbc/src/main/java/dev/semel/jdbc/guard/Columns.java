package dev.semel.jdbc.guard;

import dev.semel.jdbc.internal.guard.Identifier;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Values for some of one row's columns, the key's among them. Each is bound as a parameter: an enum as its name, and
 * anything else as {@link java.sql.PreparedStatement#setObject(int, Object)} takes it. Immutable.
 */
public final class Columns {
    private static final int MOST = 1_000;

    record Column(Identifier name, @Nullable Object value) {}

    private final List<Column> columns;

    private Columns(List<Column> columns) {
        this.columns = columns;
    }

    /**
     * One column's value.
     *
     * @throws IllegalArgumentException if the name is not valid; see {@link GuardedTable}
     */
    public static Columns of(String column, @Nullable Object value) {
        return new Columns(List.of()).and(column, value);
    }

    /**
     * These values and one more.
     *
     * @throws IllegalArgumentException if the name is not valid or is here already, or there are 1,000 columns
     */
    public Columns and(String column, @Nullable Object value) {
        Identifier name = Identifier.of(column);
        if (has(name)) {
            throw new IllegalArgumentException("The column " + name + " is given twice");
        }
        if (columns.size() == MOST) {
            throw new IllegalArgumentException("A guarded write has at most " + MOST + " columns");
        }
        List<Column> more = new ArrayList<>(columns);
        more.add(new Column(name, value));
        return new Columns(more);
    }

    boolean has(Identifier name) {
        return columns.stream().anyMatch(column -> column.name().isSameAs(name));
    }

    /** The columns with these names, each of which must have a value. A null would equal no row, not even its own. */
    Columns key(List<Identifier> names) {
        List<Column> key = new ArrayList<>();
        for (Identifier name : names) {
            key.add(columns.stream()
                    .filter(column -> column.name().isSameAs(name) && column.value() != null)
                    .findFirst()
                    .map(column -> new Column(name, column.value()))
                    .orElseThrow(() -> new IllegalArgumentException(
                            "The key column " + name + " needs a value that is not null")));
        }
        return new Columns(key);
    }

    public Columns without(Columns others) {
        return new Columns(
                columns.stream().filter(column -> !others.has(column.name())).toList());
    }

    public List<Identifier> names() {
        return columns.stream().map(Column::name).toList();
    }

    public List<@Nullable Object> values() {
        List<@Nullable Object> values = new ArrayList<>();
        columns.forEach(column -> values.add(column.value()));
        return values;
    }

    /** The names alone, since values may be personal. */
    @Override
    public String toString() {
        return "Columns " + names();
    }
}
