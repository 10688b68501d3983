package dev.semel;

import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** {@link Work} that ends when its stage does. The lease is renewed until then, so the stage must end. */
@FunctionalInterface
public interface AsyncWork<T extends @Nullable Object> {
    /** Starts the work. Throwing is the same as failing the stage. */
    CompletionStage<T> start(Attempt attempt) throws Exception;
}
