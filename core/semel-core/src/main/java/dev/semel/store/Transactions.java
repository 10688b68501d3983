package dev.semel.store;

import java.sql.Connection;

/** Lets a SQL store commit records together with the application's own writes. The methods block. */
public interface Transactions {

    /**
     * Prepares a transaction that Semel commits itself. It borrows a connection and takes locks only on first use.
     *
     * @throws StoreException if the store is closed
     */
    Transaction begin();

    /**
     * Joins the transaction that is open on the connection. The caller commits it or rolls it back.
     *
     * @throws IllegalArgumentException if the connection is in auto-commit mode
     */
    Transaction join(Connection connection);

    /** Returns false if a transaction cannot begin while a leased call runs, as on a pool of one. The default is true. */
    default boolean canRunSteps() {
        return true;
    }
}
