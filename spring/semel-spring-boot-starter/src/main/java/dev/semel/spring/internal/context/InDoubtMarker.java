package dev.semel.spring.internal.context;

import dev.semel.Outcome;
import dev.semel.RefusedException;
import dev.semel.spring.UnusableKeyException;
import dev.semel.spring.internal.InputTooLargeException;
import java.util.Arrays;

/**
 * Marks the refusal of an inner call that escaped from a leased method. The refusal says that nothing ran, but that is
 * true only of the inner call: the outer call is in doubt. The caller must still get the original exception, so this is
 * added to it as a suppressed exception.
 */
public final class InDoubtMarker extends RuntimeException {
    private InDoubtMarker() {
        super("This escaped from an @Idempotent method, whose own call is now in doubt", null, false, false);
    }

    public static void addTo(Outcome<?> outcome) {
        if (outcome instanceof Outcome.Failed<?> failed && failed.inDoubt() && isRefusal(failed.cause())) {
            addTo(failed.cause());
        }
    }

    public static void addTo(Throwable refusal) {
        refusal.addSuppressed(new InDoubtMarker());
    }

    /** Returns whether this is an exception by which an annotated method says that it did not run. */
    public static boolean isRefusal(Throwable thrown) {
        return thrown instanceof RefusedException
                || thrown instanceof UnusableKeyException
                || thrown instanceof InputTooLargeException;
    }

    /** Returns whether this exception has put an enclosing call in doubt. */
    public static boolean isOn(Throwable thrown) {
        return Arrays.stream(thrown.getSuppressed()).anyMatch(InDoubtMarker.class::isInstance);
    }
}
