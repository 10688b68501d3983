package dev.semel;

import org.jspecify.annotations.Nullable;

/**
 * Work with an effect outside the store: a charge, an email, a call to another service.
 *
 * @param <X> what it throws, which reaches the caller unchanged
 */
@FunctionalInterface
public interface Work<T extends @Nullable Object, X extends Exception> {
    /** Performs the side effect. Its result is stored and returned to retries. */
    T run(Attempt attempt) throws X;
}
