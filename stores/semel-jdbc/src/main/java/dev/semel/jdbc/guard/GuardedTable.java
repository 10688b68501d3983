package dev.semel.jdbc.guard;

import dev.semel.jdbc.internal.dialect.DialectRegistry;
import dev.semel.jdbc.internal.guard.ColumnValues;
import dev.semel.jdbc.internal.guard.GuardedUpdate;
import dev.semel.jdbc.internal.guard.Identifier;
import dev.semel.jdbc.internal.guard.TableWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * One of the application's tables, with writes that say whether they took effect and are safe to repeat. They need no
 * store and none of Semel's tables.
 *
 * <pre>{@code
 * GuardedTable orders = GuardedTable.of("orders", "id");
 * orders.insertOnce(connection, Columns.of("id", 7).and("state", "unpaid"));
 * orders.transition(connection, StateChange.of("state", "unpaid", "paid"), Columns.of("id", 7));
 * }</pre>
 *
 * <p>Each write runs in the connection's transaction, or commits by itself in auto-commit mode. Like any write, it
 * waits for a transaction that is changing the same row. If the row is newer than the transaction's snapshot, some
 * databases throw a serialization failure. Then run the transaction again.
 *
 * <p>A name is 1 to 63 ASCII letters, digits and underscores, and does not start with a digit. It means what it would
 * mean unquoted in SQL, and may be a reserved word. Put it in double quotes to keep its case. Every method throws
 * {@link IllegalArgumentException} for any other name, and for columns that lack a value for part of the key.
 *
 * <p>Thread-safe, so you can define it once.
 */
public final class GuardedTable {
    private final List<Identifier> name;
    private final List<Identifier> key;
    private volatile boolean keyIsUnique;

    private GuardedTable(List<Identifier> name, List<Identifier> key) {
        this.name = name;
        this.key = key;
    }

    /**
     * Defines a table and the key that identifies its rows.
     *
     * @param table a name, or {@code schema.name}
     * @param keyColumn with {@code moreKeyColumns}, the columns of its primary key or of one of its unique keys
     */
    public static GuardedTable of(String table, String keyColumn, String... moreKeyColumns) {
        List<Identifier> key = Stream.concat(Stream.of(keyColumn), Arrays.stream(moreKeyColumns))
                .map(Identifier::of)
                .toList();
        if (key.stream().anyMatch(one -> key.stream().filter(one::isSameAs).count() > 1)) {
            throw new IllegalArgumentException("The key " + key + " names a column twice");
        }
        return new GuardedTable(
                Arrays.stream(table.split("\\.", 2)).map(Identifier::of).toList(), key);
    }

    /**
     * Inserts the row unless a row with its key exists. That case is not an error, and the transaction stays usable.
     *
     * @throws SQLException if the key is not unique in the table, and for whatever else would stop a plain insert,
     *     such as another unique key or a value that is too long
     */
    public Insertion insertOnce(Connection connection, Columns row) throws SQLException {
        ColumnValues keyValues = row.values.key(key);
        return writerForInsert(connection).insertOnce(keyValues, row.values)
                ? Insertion.INSERTED
                : Insertion.ALREADY_THERE;
    }

    /**
     * Inserts the row or, if its key exists, sets the other columns given. It never changes a row with another key. It
     * does not return which it did, because not every database can tell. If you need to know, use {@link #insertOnce}.
     *
     * @throws SQLException as {@link #insertOnce} does
     */
    public void upsert(Connection connection, Columns row) throws SQLException {
        ColumnValues keyValues = row.values.key(key);
        if (row.values.columns().size() == key.size()) {
            insertOnce(connection, row);
        } else {
            writerForInsert(connection).upsert(keyValues, row.values);
        }
    }

    /**
     * Changes a row's state if the change is allowed from its current state. Of several concurrent calls, one is
     * applied.
     *
     * @param row the key, and any other columns to set along with the state
     * @throws SQLException also if several rows have the key; roll back an open transaction, which has changed them
     */
    public Transition transition(Connection connection, StateChange<?> change, Columns row) throws SQLException {
        return updates(connection, row, change.column()).transition(change.from(), change.to());
    }

    /**
     * Sets columns, and adds one to the row's version, if it still has the version that the caller read.
     *
     * @param row the key, and the other columns to set
     * @throws SQLException as {@link #transition} does
     */
    public Update updateIfVersion(Connection connection, String versionColumn, long version, Columns row)
            throws SQLException {
        return updates(connection, row, Identifier.of(versionColumn)).updateIfVersion(version);
    }

    private TableWriter writer(Connection connection) throws SQLException {
        return DialectRegistry.detect(connection).tableWriter(connection, name);
    }

    private TableWriter writerForInsert(Connection connection) throws SQLException {
        TableWriter writer = writer(connection);
        if (!keyIsUnique) {
            writer.requireUnique(key);
            keyIsUnique = true;
        }
        return writer;
    }

    private GuardedUpdate updates(Connection connection, Columns row, Identifier guard) throws SQLException {
        ColumnValues keyValues = row.values.key(key);
        if (row.values.has(guard)) {
            throw new IllegalArgumentException("The write itself sets " + guard + ", so leave it out of the columns");
        }
        return new GuardedUpdate(writer(connection), keyValues, row.values.without(keyValues), guard);
    }

    @Override
    public String toString() {
        return "GuardedTable " + name + " with the key " + key;
    }
}
