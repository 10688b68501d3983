package dev.semel;

import org.jspecify.annotations.Nullable;

/**
 * Work with an effect outside the store: a charge, an email, a call to another service.
 *
 * @param <X> what it throws, which reaches the caller unchanged
 */
@FunctionalInterface
public interface Work<T extends @Nullable Object, X extends Exception> {
    /** Has the effect, and returns the result that retries are to get. */
    T run(Attempt attempt) throws X;
}
