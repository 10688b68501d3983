package dev.semel.spring.internal.method;

import dev.semel.Outcome;
import dev.semel.spring.internal.context.CallScope;
import org.jspecify.annotations.Nullable;

/** Converts between advice, which may throw anything, and the engine's outcomes. No result or exception is changed. */
final class Outcomes {
    private Outcomes() {}

    /** Code that may throw anything. */
    interface Body {
        @Nullable
        Object run() throws Throwable;
    }

    /** Runs a body as the engine's work. The engine can store a null result, and catches every throwable. */
    @SuppressWarnings("NullAway")
    static Object runIn(CallScope scope, Body body) {
        try (CallScope.Exit exit = scope.enter()) {
            return body.run();
        } catch (Throwable thrown) {
            throw Outcomes.<RuntimeException>rethrow(thrown);
        }
    }

    /** Returns the outcome's value, or throws the exception that the method's caller must get. */
    static @Nullable Object valueOf(Outcome<Object> outcome) throws Throwable {
        if (outcome instanceof Outcome.Rejected<Object> rejected) {
            throw rejected.rejection();
        }
        if (outcome instanceof Outcome.Refused<Object> refused) {
            throw refused.exception();
        }
        if (outcome instanceof Outcome.Failed<Object> failed) {
            throw failed.cause();
        }
        return ((Outcome.Completed<Object>) outcome).value();
    }

    /** Returns whether this call itself ran the work to a result or a rejection, so that it is not a replay. */
    static boolean isFresh(Outcome<?> outcome) {
        return outcome instanceof Outcome.Completed<?> completed
                ? !completed.replayed()
                : outcome instanceof Outcome.Rejected<?> rejected && !rejected.replayed();
    }

    @SuppressWarnings("unchecked")
    private static <X extends Throwable> RuntimeException rethrow(Throwable thrown) throws X {
        throw (X) thrown;
    }
}
