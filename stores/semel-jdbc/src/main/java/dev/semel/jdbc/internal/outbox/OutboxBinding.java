package dev.semel.jdbc.internal.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.Sha256;
import dev.semel.internal.Text;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.Tables;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/**
 * A name that an outbox is bound to: its namespace, or its broker's cluster.
 *
 * <p>It is kept in the counters table, which every schema has. The row {@code outbox:PROPERTY} holds a digest of the
 * name, and its primary key decides a race. The row {@code outbox:PROPERTY:NAME} holds the same digest, so that an
 * error message can show the name. Nodes of different versions must agree on both.
 */
record OutboxBinding(Tables tables, String property) {
    /** This many characters always fit in a counter's name. */
    private static final int MAX_READABLE_CHARS = 75;

    private static final String READ = "SELECT total FROM {p}counters WHERE name = ?";
    private static final String CREATE = "INSERT INTO {p}counters (name, total) VALUES (?, ?)";
    private static final String CHANGE = "UPDATE {p}counters SET total = ? WHERE name = ?";
    private static final String NAMES = "SELECT name FROM {p}counters WHERE total = ?";

    boolean isSet(Connection connection) throws SQLException {
        return read(connection, row()).isPresent();
    }

    /** Returns the stored name if it differs from the given one. */
    Optional<String> valueIfNot(Connection connection, String name) throws SQLException {
        Optional<Long> other = read(connection, row()).filter(digest -> digest != digestOf(name));
        if (other.isEmpty()) {
            return Optional.empty();
        }
        String start = row() + ":";
        return Sql.query(connection, tables.sql(NAMES), found -> new String(found.getBytes(1), UTF_8), other.get())
                .stream()
                .filter(row -> row.startsWith(start))
                .map(row -> row.substring(start.length()))
                .findFirst()
                .or(() -> Optional.of("unknown"));
    }

    /** Stores the name, unless one is stored already. The connection must be in auto-commit mode. */
    void setIfAbsent(Connection connection, String name) throws SQLException {
        if (!isSet(connection)) {
            storeReadable(connection, name);
            createIfAbsent(connection, row(), name);
        }
    }

    /** Replaces the stored name. */
    void change(Connection connection, String name) throws SQLException {
        storeReadable(connection, name);
        Sql.update(connection, tables.sql(CHANGE), digestOf(name), row().getBytes(UTF_8));
    }

    private void storeReadable(Connection connection, String name) throws SQLException {
        createIfAbsent(connection, row() + ":" + Text.cut(name, MAX_READABLE_CHARS), name);
    }

    private void createIfAbsent(Connection connection, String row, String name) throws SQLException {
        try {
            Sql.update(connection, tables.sql(CREATE), row.getBytes(UTF_8), digestOf(name));
        } catch (SQLException e) {
            if (read(connection, row).isEmpty()) {
                throw e;
            }
        }
    }

    private Optional<Long> read(Connection connection, String row) throws SQLException {
        return Sql.first(connection, tables.sql(READ), found -> found.getLong(1), (Object) row.getBytes(UTF_8));
    }

    private String row() {
        return "outbox:" + property;
    }

    private static long digestOf(String name) {
        return ByteBuffer.wrap(Sha256.of(name.getBytes(UTF_8))).getLong() >>> 1;
    }
}
