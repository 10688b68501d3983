package dev.semel.internal.call;

import dev.semel.Outcome;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns an outcome into what a synchronous caller sees. */
public final class Outcomes {
    private Outcomes() {}

    /** The value, or the exception, thrown as the work itself threw it. */
    public static <T extends @Nullable Object> T valueOf(Outcome<T> outcome) {
        if (outcome instanceof Outcome.Completed<T> completed) {
            return completed.value();
        }
        throw outcome instanceof Outcome.Refused<T> refused
                ? refused.exception()
                : rethrow(thrownIn(outcome).orElseThrow());
    }

    /** The outcome, unless it holds an {@link Error}, which no caller should be able to overlook. */
    public static <T extends @Nullable Object> Outcome<T> unlessError(Outcome<T> outcome) {
        if (outcome instanceof Outcome.Failed<T> failed) {
            if (failed.cause() instanceof Error error) {
                throw error;
            }
            if (failed.cause() instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
        }
        return outcome;
    }

    /** Returns what the work threw, if it threw. */
    public static Optional<Throwable> thrownIn(Outcome<?> outcome) {
        if (outcome instanceof Outcome.Rejected<?> rejected) {
            return Optional.of(rejected.rejection());
        }
        return outcome instanceof Outcome.Failed<?> failed ? Optional.of(failed.cause()) : Optional.empty();
    }

    /** Returns whether the work of this very call returned or threw a rejection. */
    public static boolean isFirstAnswer(Outcome<?> outcome) {
        return outcome instanceof Outcome.Completed<?> completed
                ? !completed.replayed()
                : outcome instanceof Outcome.Rejected<?> rejected && !rejected.replayed();
    }

    /** Throws anything. The public signatures declare what the work throws, so the compiler's check still holds. */
    @SuppressWarnings("unchecked")
    public static <X extends Throwable> RuntimeException rethrow(Throwable thrown) throws X {
        throw (X) thrown;
    }
}
