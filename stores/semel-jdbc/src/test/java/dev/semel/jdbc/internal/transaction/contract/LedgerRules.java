package dev.semel.jdbc.internal.transaction.contract;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.Call;
import dev.semel.State;
import dev.semel.jdbc.Dialect;
import dev.semel.jdbc.Ledger;
import dev.semel.jdbc.Ledger.Node;
import dev.semel.jdbc.internal.sql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

/** One group of tests, nested in a {@link TransactionalContract}, whose database and nodes it shares. */
abstract class LedgerRules {
    final Ledger ledger;
    final Dialect dialect;
    final Node node;
    final Node otherNode;
    final Node rival;
    final String key;
    final Call call;

    private final HikariDataSource callers;
    private final List<Connection> borrowed = new ArrayList<>();

    LedgerRules(TransactionalContract contract) {
        ledger = contract.ledger;
        node = contract.node;
        otherNode = contract.otherNode;
        rival = contract.rival;
        callers = contract.callers;
        dialect = node.store().dialect();
        key = ledger.newKey();
        call = Call.of(key);
    }

    /** A transaction of the application's, open until the test ends it or ends. */
    final synchronized Connection transaction() throws SQLException {
        Connection connection = callers.getConnection();
        borrowed.add(connection);
        connection.setAutoCommit(false);
        return connection;
    }

    static void commitOrRollBack(Connection caller, boolean commit) throws SQLException {
        if (commit) {
            caller.commit();
        } else {
            caller.rollback();
        }
    }

    final List<String> entries() throws SQLException {
        return ledger.entries(key);
    }

    final State state() {
        return otherNode.post().status(call).state();
    }

    @AfterEach
    final synchronized void endTransactions() {
        borrowed.forEach(connection -> Sql.quietly(connection::close));
    }
}
