package dev.semel;

import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** A {@link Resolver} that does not block. */
@FunctionalInterface
public interface AsyncResolver<T extends @Nullable Object> {
    /**
     * Finds out whether the attempt happened. A failure, or no answer within a minute, counts as
     * {@link Resolution#unknown()}.
     */
    CompletionStage<Resolution<T>> ask(Inquiry inquiry) throws Exception;
}
