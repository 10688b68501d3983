package dev.semel.jdbc.guard;

import static java.nio.charset.StandardCharsets.UTF_8;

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
final class Turn implements AutoCloseable {
    /** InnoDB cannot see a wait for a named lock, so a true deadlock that includes one lasts this long. */
    private static final int PATIENCE_SECONDS = 5;

    private final Target target;
    private final List<String> name;
    private boolean held;

    private Turn(Target target, Columns key) {
        this.target = target;
        StringBuilder identity = new StringBuilder(target.table());
        for (Object value : key.values()) {
            identity.append(' ')
                    .append(value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value);
        }
        name = List.of("semel:" + UUID.nameUUIDFromBytes(identity.toString().getBytes(UTF_8)));
    }

    static Turn take(Target target, Columns key) throws SQLException {
        Turn turn = new Turn(target, key);
        turn.held = turn.lock(0) || (!turn.seesRow(key) && turn.lock(PATIENCE_SECONDS));
        return turn;
    }

    private boolean lock(int seconds) throws SQLException {
        return target.run("SELECT GET_LOCK(?, " + seconds + ")", Target::numbers, name)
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
            target.run("SELECT RELEASE_LOCK(?)", Target::numbers, name);
        }
    }
}
