package dev.semel.spring;

import dev.semel.jdbc.OutboxMessage;

/**
 * Sends messages if, and only if, the current {@code @Transactional} method commits. The bean exists where {@code
 * semel.outbox.enabled} is true. Thread-safe.
 */
@FunctionalInterface
public interface TransactionalOutbox {
    /**
     * Writes the message in this thread's transaction, and wakes the relay when that commits.
     *
     * @throws IllegalStateException if this thread has no transaction on the store's database
     * @throws IllegalArgumentException if the message is over 8 MiB
     */
    void send(OutboxMessage message);
}
