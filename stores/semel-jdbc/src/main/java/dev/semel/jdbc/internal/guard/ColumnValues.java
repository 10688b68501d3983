package dev.semel.jdbc.internal.guard;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Columns of one row with their values, in order. */
public record ColumnValues(List<Column> columns) {
    public record Column(Identifier name, @Nullable Object value) {}

    public boolean has(Identifier name) {
        return columns.stream().anyMatch(column -> column.name().isSameAs(name));
    }

    /** Returns the columns with these names. Each must have a value, because a null would match no row. */
    public ColumnValues key(List<Identifier> names) {
        List<Column> key = new ArrayList<>();
        for (Identifier name : names) {
            key.add(columns.stream()
                    .filter(column -> column.name().isSameAs(name) && column.value() != null)
                    .findFirst()
                    .map(column -> new Column(name, column.value()))
                    .orElseThrow(() -> new IllegalArgumentException(
                            "The key column " + name + " needs a value that is not null")));
        }
        return new ColumnValues(key);
    }

    public ColumnValues without(ColumnValues others) {
        return new ColumnValues(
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
}
