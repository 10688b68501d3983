package dev.semel.jdbc.internal.guard;

import dev.semel.jdbc.guard.Columns;
import dev.semel.jdbc.guard.Transition;
import dev.semel.jdbc.guard.Update;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.List;

/**
 * Updates of one row that apply only while its guard column has an expected value. The update always changes that
 * column, so its count is the same whether a MySQL driver reports rows found or rows changed. If it applied to nothing,
 * a locking read says why, since a plain one could answer from an old snapshot.
 */
public final class GuardedUpdate {
    private static final int MAX_TRIES = 100;
    private static final int OTHER = 0;
    private static final int EXPECTED = 1;
    private static final int REACHED = 2;

    private final TableWriter target;
    private final Columns key;
    private final Columns others;
    private final String guard;

    public GuardedUpdate(TableWriter target, Columns key, Columns others, Identifier guard) {
        this.target = target;
        this.key = key;
        this.others = others;
        this.guard = target.quote(guard);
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

    /** In auto-commit mode it opens a transaction, so that a write to several rows can be taken back. */
    public Transition transition(List<?> from, Object to) throws SQLException {
        if (!target.connection.getAutoCommit()) {
            return apply(from, to);
        }
        target.execute("BEGIN");
        try {
            Transition transition = apply(from, to);
            target.execute("COMMIT");
            return transition;
        } catch (SQLException | RuntimeException failure) {
            try {
                target.execute("ROLLBACK");
            } catch (SQLException e) {
                failure.addSuppressed(e);
            }
            throw failure;
        }
    }

    private Transition apply(List<?> from, Object to) throws SQLException {
        String expected = guard + " IN (" + TableWriter.marks(from.size()) + ")";
        String update = "UPDATE %s SET %s%s = ? WHERE %s AND %s"
                .formatted(target.table(), target.each(others, "%s = ?, ", ""), guard, target.matching(key), expected);
        String look = "SELECT CASE WHEN %s = ? THEN %s WHEN %s THEN %s ELSE %s END FROM %s WHERE %s%s"
                .formatted(guard, REACHED, expected, EXPECTED, OTHER, target.table(), target.matching(key), locking());
        // It goes round again if the row came to an expected value between the two statements.
        for (int tries = 0; tries < MAX_TRIES; tries++) {
            int changed = target.update(update, others.values(), List.of(to), key.values(), from);
            if (changed > 1) {
                throw new SQLException(
                        "The write met " + changed + " rows of " + target.table() + ", so " + key.names()
                                + " is not a unique key. If you have a transaction open, roll it back",
                        "21000");
            }
            if (changed == 1) {
                return Transition.APPLIED;
            }
            Integer seen = target.number(look, List.of(to), from, key.values());
            if (seen == null) {
                return Transition.NO_SUCH_ROW;
            }
            if (seen != EXPECTED) {
                return seen == REACHED ? Transition.ALREADY_THERE : Transition.IN_ANOTHER_STATE;
            }
        }
        throw new SQLTransientException("The row of " + target.table() + " has the expected " + guard + ", but "
                + MAX_TRIES + " updates did not change it. Look for a trigger or a policy that skips them");
    }

    private String locking() {
        return switch (target.dialect) {
            case SQLITE -> ""; // The update took the database's write lock.
            case POSTGRESQL -> " FOR NO KEY UPDATE";
            case MYSQL, MARIADB, H2 -> " FOR UPDATE";
        };
    }
}
