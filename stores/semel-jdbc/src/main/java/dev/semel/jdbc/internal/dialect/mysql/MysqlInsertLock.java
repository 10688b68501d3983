package dev.semel.jdbc.internal.dialect.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.jdbc.guard.Columns;
import dev.semel.jdbc.internal.guard.TableWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;

/**
 * A turn to insert one key in MySQL or MariaDB. When two inserts wait for an uncommitted row and it rolls back, InnoDB
 * finds them deadlocked and rolls one transaction back. A named lock, held for the one statement, lets only one wait
 * there. It decides nothing: whoever does not get it in time inserts all the same.
 */
public final class MysqlInsertLock implements AutoCloseable {
    /** InnoDB cannot see a wait for a named lock, so a true deadlock that includes one lasts this long. */
    private static final int PATIENCE_SECONDS = 5;

    private final TableWriter target;
    private final List<String> name;
    private boolean held;

    private MysqlInsertLock(TableWriter target, Columns key) {
        this.target = target;
        StringBuilder identity = new StringBuilder(target.table());
        for (Object value : key.values()) {
            identity.append(' ')
                    .append(value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value);
        }
        name = List.of("semel:" + UUID.nameUUIDFromBytes(identity.toString().getBytes(UTF_8)));
    }

    public static MysqlInsertLock take(TableWriter target, Columns key) throws SQLException {
        MysqlInsertLock turn = new MysqlInsertLock(target, key);
        turn.held = turn.lock(0) || (!turn.seesRow(key) && turn.lock(PATIENCE_SECONDS));
        return turn;
    }

    private boolean lock(int seconds) throws SQLException {
        return target.run("SELECT GET_LOCK(?, " + seconds + ")", TableWriter::numbers, name)
                .contains(1);
    }

    /** A visible row is committed, or is this transaction's own and what the others wait for. */
    private boolean seesRow(Columns key) throws SQLException {
        // At SERIALIZABLE the read would itself wait for the row.
        return target.connection.getTransactionIsolation() != Connection.TRANSACTION_SERIALIZABLE
                && target.number("SELECT 1 FROM " + target.table() + " WHERE " + target.matching(key), key.values())
                        != null;
    }

    @Override
    public void close() throws SQLException {
        if (held) {
            target.run("SELECT RELEASE_LOCK(?)", TableWriter::numbers, name);
        }
    }
}
