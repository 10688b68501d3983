package dev.semel.servlet;

import java.sql.Connection;
import java.util.function.Consumer;

/** Opens and ends the transaction of a transactional path, so that a framework's own data access takes part in it. */
@FunctionalInterface
public interface TransactionBoundary {

    /**
     * Begins a transaction on the store's database and calls {@code work} once, on this thread, with its connection.
     * Commits if the work returns. Rolls back and throws if the work throws.
     *
     * @throws Exception also whenever the transaction did not commit, or may not have
     */
    void run(Consumer<Connection> work) throws Exception;
}
