package dev.semel.internal;

import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Walks the causes of an exception. */
public final class Causes {
    /** Causes can form a cycle, so every walk has a limit. */
    private static final int MAX_DEPTH = 256;

    private Causes() {}

    /** Returns the exception and its causes, outermost first. Returns an empty stream for null. */
    public static Stream<Throwable> chain(@Nullable Throwable thrown) {
        return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause).limit(MAX_DEPTH);
    }

    /** Returns the innermost cause, or the exception itself if it has no cause. */
    public static Throwable root(Throwable thrown) {
        return chain(thrown).reduce(thrown, (outer, inner) -> inner);
    }

    /** Returns the direct cause of a wrapper, or the wrapper itself if it has no cause. */
    public static Throwable causeOrSelf(Throwable wrapper) {
        return Objects.requireNonNullElse(wrapper.getCause(), wrapper);
    }

    /** Returns the exception that a stage failed with, without the {@link CompletionException}s around it. */
    public static Throwable unwrap(Throwable failure) {
        Throwable cause = failure.getCause();
        return failure instanceof CompletionException && cause != null ? unwrap(cause) : failure;
    }
}
