package dev.semel.jdbc.internal.dialect.mysql;

import dev.semel.jdbc.internal.sql.ConnectionPools;
import dev.semel.jdbc.internal.sql.PreparedSessions;
import dev.semel.jdbc.internal.sql.RecordRows;
import dev.semel.jdbc.internal.transaction.SqlTransactions;
import dev.semel.jdbc.internal.transaction.TransactionProtocol;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Creates one store's {@link MysqlTransaction}s, and remembers what they have learned and prepared. */
final class MysqlTransactions implements TransactionProtocol.Factory {
    /** A prepared statement stays in the database where it was prepared. Null statements mean that it is not plain. */
    private record Session(
            @Nullable String database, @Nullable ServerStatements statements) {}

    private final SqlTransactions store;
    private final boolean mariadb;

    /** By the driver's connection. Its statements end with it, since another thread may be using it at any time. */
    private final PreparedSessions<Session> sessions = new PreparedSessions<>();

    private volatile @Nullable MysqlLockWaits lockWaits;

    MysqlTransactions(SqlTransactions store) {
        this.store = store;
        mariadb = MysqlDialect.isMariadb(store.tables.dialect());
    }

    @Override
    public TransactionProtocol on(Connection connection, boolean joined) {
        return new MysqlTransaction(store, connection, joined, this);
    }

    @Override
    public boolean postponesClaims() {
        return true;
    }

    MysqlLockWaits lockWaits(Connection connection) throws SQLException {
        MysqlLockWaits known = lockWaits;
        if (known == null) {
            known = MysqlLockWaits.probe(connection, mariadb, store.timeout);
            lockWaits = known;
        }
        return known;
    }

    /** Returns whether a lock timeout is known to fail only its statement. */
    boolean survivesLockTimeout() {
        MysqlLockWaits known = lockWaits;
        return known != null && !known.rollsBackOnTimeout();
    }

    /** Returns a lone call's statements, or null unless the connection {@linkplain MysqlDriver keeps its session}. */
    @Nullable
    ServerStatements statementsOf(Connection connection) throws SQLException {
        Connection driver = ConnectionPools.driverConnection(connection, MysqlDriver.CONNECTOR_J);
        if (driver == null || mariadb) {
            return null;
        }
        Session session = sessions.get(driver);
        if (session == null || !Objects.equals(session.database(), driver.getCatalog())) {
            forget(connection);
            List<String> frequent =
                    List.of(store.tables.sql(MysqlTransaction.CLAIM_ONE), store.tables.sql(RecordRows.REPLACE));
            session = new Session(
                    driver.getCatalog(),
                    MysqlDriver.plainConnectorJ(driver) == null ? null : ServerStatements.prepare(driver, frequent));
            sessions.put(driver, session);
        }
        return session.statements();
    }

    /** Closes the connection's statements, so that the next call prepares them again. */
    void forget(Connection connection) {
        Connection driver = ConnectionPools.driverConnection(connection, MysqlDriver.CONNECTOR_J);
        Session session = driver == null ? null : sessions.get(driver);
        if (driver != null && session != null) {
            sessions.remove(driver);
            Objects.requireNonNullElse(session.statements(), ServerStatements.NONE)
                    .close();
        }
    }
}
