package dev.semel.store;

import java.sql.Connection;

/** What a SQL store adds: records that commit together with the application's own writes. Its methods block. */
public interface Transactions {

    /**
     * Prepares a transaction of Semel's own. It borrows a connection, starts and takes any lock only when it must.
     *
     * @throws StoreException if the store is closed
     */
    Transaction begin();

    /**
     * Takes part in the transaction that is open on the caller's connection, which the caller ends.
     *
     * @throws IllegalArgumentException if the connection is in auto-commit mode
     */
    Transaction join(Connection connection);
}
