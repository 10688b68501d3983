package dev.semel;

import org.jspecify.annotations.Nullable;

/** Finds out from the downstream system what became of an attempt. It only looks: it never has the effect itself. */
@FunctionalInterface
public interface Resolver<T extends @Nullable Object> {
    /** Answers an inquiry. Throwing is logged, and counts as {@link Resolution#unknown()}. */
    Resolution<T> ask(Inquiry inquiry) throws Exception;
}
