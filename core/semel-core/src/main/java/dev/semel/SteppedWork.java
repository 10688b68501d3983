package dev.semel;

import org.jspecify.annotations.Nullable;

/**
 * Work that keeps all its effects inside steps. A retry runs it again from the top, with finished steps answering from
 * the record, so given the same results it must come to the same steps.
 *
 * @param <X> what it throws, which reaches the caller unchanged
 */
@FunctionalInterface
public interface SteppedWork<T extends @Nullable Object, X extends Exception> {
    /** Runs the steps, and returns the result that retries are to get. */
    T run(Steps steps) throws X;
}
