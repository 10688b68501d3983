package dev.semel;

import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Asynchronous {@link Work}, which ends when its stage completes. Semel renews the lease until then, so the stage must
 * complete.
 */
@FunctionalInterface
public interface AsyncWork<T extends @Nullable Object> {
    /** Starts the work. Throwing is the same as failing the stage. */
    CompletionStage<T> start(Attempt attempt) throws Exception;
}
