package dev.semel.store;

import java.sql.Connection;

/** What a SQL store adds: records that commit together with the application's own writes. Its methods block. */
public interface Transactions {

    /**
     * Borrows a connection for a transaction of Semel's own. The transaction itself starts, and takes any lock, only
     * when it is first used.
     *
     * @throws StoreException if no connection can be had
     */
    Transaction begin();

    /**
     * Takes part in the transaction that is open on the caller's connection, which the caller ends.
     *
     * @throws IllegalArgumentException if the connection is in auto-commit mode
     */
    Transaction join(Connection connection);
}
