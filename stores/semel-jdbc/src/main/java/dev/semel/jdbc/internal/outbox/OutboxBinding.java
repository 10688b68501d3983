package dev.semel.jdbc.internal.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.Digests;
import dev.semel.internal.Text;
import dev.semel.jdbc.Sql;
import dev.semel.jdbc.Tables;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.Tables;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/**
 * A name that an outbox is tied to: its namespace, or its broker's cluster.
 *
 * <p>It is kept in the counters table, which every schema has. The row {@code outbox:WHAT} holds a digest of the name,
 * and its primary key settles a race. The row {@code outbox:WHAT:NAME} holds the same digest, and spells the name out
 * for messages. Nodes of different versions must agree on both.
 */
record OutboxBinding(Tables tables, String what) {
    /** So many characters fit a counter's name, whatever they are. */
    private static final int MAX_SPELT_CHARS = 75;

    private static final String READ = "SELECT total FROM {p}counters WHERE name = ?";
    private static final String CREATE = "INSERT INTO {p}counters (name, total) VALUES (?, ?)";
    private static final String CHANGE = "UPDATE {p}counters SET total = ? WHERE name = ?";
    private static final String NAMES = "SELECT name FROM {p}counters WHERE total = ?";

    boolean isSet(Connection connection) throws SQLException {
        return read(connection, row()).isPresent();
    }

    /** The name that it is tied to, if that is not this one. */
    Optional<String> otherThan(Connection connection, String name) throws SQLException {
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

    /** Ties it to the name, unless it is tied already. The connection must commit each statement. */
    void setIfAbsent(Connection connection, String name) throws SQLException {
        if (!isSet(connection)) {
            spellOut(connection, name);
            createIfAbsent(connection, row(), name);
        }
    }

    /** Ties it to the name in place of the one that it had. */
    void change(Connection connection, String name) throws SQLException {
        spellOut(connection, name);
        Sql.update(connection, tables.sql(CHANGE), digestOf(name), row().getBytes(UTF_8));
    }

    private void spellOut(Connection connection, String name) throws SQLException {
        createIfAbsent(connection, row() + ":" + Text.cut(name, MAX_SPELT_CHARS), name);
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
        return "outbox:" + what;
    }

    private static long digestOf(String name) {
        return ByteBuffer.wrap(Digests.sha256(name.getBytes(UTF_8))).getLong() >>> 1;
    }
}
