package dev.semel.spring.internal.method;

import dev.semel.Outcome;
import org.jspecify.annotations.Nullable;

/** Passes results and exceptions unchanged between advice, which throws anything, and the engine. */
final class Outcomes {
    private Outcomes() {}

    /** Code that may throw anything. */
    interface Body {
        @Nullable
        Object run() throws Throwable;
    }

    /** Runs a body as the engine's work, which stores null by itself and catches every throwable. */
    @SuppressWarnings("NullAway")
    static Object run(Body body) {
        try {
            return body.run();
        } catch (Throwable thrown) {
            throw Outcomes.<RuntimeException>rethrow(thrown);
        }
    }

    /** What the caller is to catch, or null if there is a value. */
    static @Nullable Throwable thrownIn(Outcome<?> outcome) {
        if (outcome instanceof Outcome.Rejected<?> rejected) {
            return rejected.rejection();
        }
        if (outcome instanceof Outcome.Refused<?> refused) {
            return refused.exception();
        }
        return outcome instanceof Outcome.Failed<?> failed ? failed.cause() : null;
    }

    static @Nullable Object valueOf(Outcome<Object> outcome) throws Throwable {
        Throwable thrown = thrownIn(outcome);
        if (thrown != null) {
            throw thrown;
        }
        return ((Outcome.Completed<Object>) outcome).value();
    }

    /** Whether this very call ran the work to a result or a rejection. */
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
