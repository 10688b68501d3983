package dev.semel.internal.call;

import dev.semel.Outcome;
import org.jspecify.annotations.Nullable;

/** Turns an outcome into what a synchronous caller sees. */
public final class Outcomes {
    private Outcomes() {}

    /** The value, or the exception, thrown as the work itself threw it. */
    public static <T extends @Nullable Object> T valueOf(Outcome<T> outcome) {
        if (outcome instanceof Outcome.Completed<T> completed) {
            return completed.value();
        }
        if (outcome instanceof Outcome.Rejected<T> rejected) {
            throw rethrow(rejected.rejection());
        }
        if (outcome instanceof Outcome.Failed<T> failed) {
            throw rethrow(failed.cause());
        }
        throw ((Outcome.Refused<T>) outcome).exception();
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

    /** Throws anything. The public signatures declare what the work throws, so the compiler's check still holds. */
    @SuppressWarnings("unchecked")
    public static <X extends Throwable> RuntimeException rethrow(Throwable thrown) throws X {
        throw (X) thrown;
    }
}
