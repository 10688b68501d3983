package dev.semel.jdbc.internal.guard;

import dev.semel.jdbc.guard.Transition;
import dev.semel.jdbc.guard.Update;
import dev.semel.jdbc.internal.sql.Sql;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.List;

/**
 * An update of one row that applies only if its guard column has an expected value. The update always changes that
 * column, so its count is the same whether the driver reports rows found or rows changed. If it changes nothing, a
 * locking read finds out why. A plain read could answer from an old snapshot.
 */
public final class GuardedUpdate {
    private static final int MAX_TRIES = 100;
    private static final int OTHER = 0;
    private static final int EXPECTED = 1;
    private static final int REACHED = 2;

    private final TableWriter writer;
    private final ColumnValues key;
    private final ColumnValues others;
    private final String guard;

    public GuardedUpdate(TableWriter writer, ColumnValues key, ColumnValues others, Identifier guard) {
        this.writer = writer;
        this.key = key;
        this.others = others;
        this.guard = writer.quote(guard);
    }

    public Update updateIfVersion(long version) throws SQLException {
        if (version == Long.MAX_VALUE) {
            throw new IllegalArgumentException("The version " + version + " has no next one");
        }
        return switch (transition(List.of(version), version + 1)) {
            case APPLIED -> Update.APPLIED;
            case ALREADY_THERE, IN_ANOTHER_STATE -> Update.STALE;
            case NO_SUCH_ROW -> Update.NO_SUCH_ROW;
        };
    }

    /** In auto-commit mode, opens a transaction, so that a write that changed several rows can be rolled back. */
    public Transition transition(List<?> from, Object to) throws SQLException {
        return writer.connection.getAutoCommit()
                ? writer.dialect.inTransaction(writer.connection, open -> apply(from, to))
                : apply(from, to);
    }

    private Transition apply(List<?> from, Object to) throws SQLException {
        String expected = guard + " IN (" + Sql.repeat("?", from.size()) + ")";
        String update = "UPDATE %s SET %s%s = ? WHERE %s AND %s"
                .formatted(writer.table(), writer.each(others, "%s = ?, ", ""), guard, writer.matching(key), expected);
        String look = "SELECT CASE WHEN %s = ? THEN %s WHEN %s THEN %s ELSE %s END FROM %s WHERE %s%s"
                .formatted(
                        guard,
                        REACHED,
                        expected,
                        EXPECTED,
                        OTHER,
                        writer.table(),
                        writer.matching(key),
                        writer.lockingClause());
        // Tries again if the row got an expected value between the two statements.
        for (int tries = 0; tries < MAX_TRIES; tries++) {
            int changed = writer.update(update, others.values(), List.of(to), key.values(), from);
            if (changed > 1) {
                throw new SQLException(
                        "The write met " + changed + " rows of " + writer.table() + ", so " + key.names()
                                + " is not a unique key. If you have a transaction open, roll it back",
                        "21000");
            }
            if (changed == 1) {
                return Transition.APPLIED;
            }
            Integer seen = writer.number(look, List.of(to), from, key.values());
            if (seen == null) {
                return Transition.NO_SUCH_ROW;
            }
            if (seen != EXPECTED) {
                return seen == REACHED ? Transition.ALREADY_THERE : Transition.IN_ANOTHER_STATE;
            }
        }
        throw new SQLTransientException("The row of " + writer.table() + " has the expected " + guard + ", but "
                + MAX_TRIES + " updates did not change it. Look for a trigger or a policy that skips them");
    }
}
