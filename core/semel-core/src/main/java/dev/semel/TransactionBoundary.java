package dev.semel;

import java.sql.Connection;
import java.util.function.Consumer;

/**
 * Opens and ends transactions for an {@link Inbox} or the servlet filter, so that a framework's own data access takes
 * part in them.
 */
@FunctionalInterface
public interface TransactionBoundary {

    /**
     * Begins a transaction on the store's database and calls {@code work} once, on this thread, with its connection.
     * Commits if the work returns. Rolls back and throws if the work throws.
     *
     * @throws Exception if the work throws, and also if the transaction did not commit or may not have committed
     */
    void run(Consumer<Connection> work) throws Exception;
}
