package dev.semel;

import java.sql.Connection;
import org.jspecify.annotations.Nullable;

/**
 * Work whose effects are all made through one connection.
 *
 * @param <X> what it throws, which reaches the caller unchanged
 */
@FunctionalInterface
public interface TransactionalWork<T extends @Nullable Object, X extends Exception> {
    /**
     * Performs the writes. Its result is stored and returned to retries. It must not commit or roll back the
     * connection.
     */
    T run(Connection connection) throws X;
}
