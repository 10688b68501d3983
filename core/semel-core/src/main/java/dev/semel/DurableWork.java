package dev.semel;

import org.jspecify.annotations.Nullable;

/**
 * The body of a {@link DurableOperation}. It keeps all its effects inside steps. Each attempt runs it again from the top,
 * maybe on another node, so it must depend only on its input and on the results of its steps.
 *
 * @param <I> the type of the input
 */
@FunctionalInterface
public interface DurableWork<I extends @Nullable Object, T extends @Nullable Object> {
    /** Runs the steps. Its result is stored and returned to retries. */
    T run(I input, Steps steps) throws Exception;
}
