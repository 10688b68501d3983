package dev.semel;

import org.jspecify.annotations.Nullable;

/**
 * Asks the downstream system whether an attempt had its effect. It must only read, and never perform the effect itself.
 */
@FunctionalInterface
public interface Resolver<T extends @Nullable Object> {
    /** Finds out whether the attempt happened. An exception is logged, and counts as {@link Resolution#unknown()}. */
    Resolution<T> ask(Inquiry inquiry) throws Exception;
}
