package dev.semel;

import org.jspecify.annotations.Nullable;

/**
 * Work that keeps all its effects inside steps. A retry runs it again from the start, and each finished step returns
 * its stored result. So for the same step results, the work must run the same steps.
 *
 * @param <X> what it throws, which reaches the caller unchanged
 */
@FunctionalInterface
public interface SteppedWork<T extends @Nullable Object, X extends Exception> {
    /** Runs the steps. Its result is stored and returned to retries. */
    T run(Steps steps) throws X;
}
