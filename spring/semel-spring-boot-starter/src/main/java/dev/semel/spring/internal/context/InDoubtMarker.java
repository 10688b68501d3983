package dev.semel.spring.internal.context;

import dev.semel.Outcome;
import dev.semel.RefusedException;
import dev.semel.spring.UnusableKeyException;
import java.util.Arrays;

/**
 * A note on an inner call's refusal that escaped from leased work. The refusal says that nothing ran, which is true of
 * the inner call alone. The caller still gets the very exception, so the note is a suppressed one.
 */
public final class InDoubtMarker extends RuntimeException {
    private InDoubtMarker() {
        super("This escaped from an @Idempotent method, whose own call is now in doubt", null, false, false);
    }

    public static void addTo(Outcome<?> outcome) {
        if (outcome instanceof Outcome.Failed<?> failed
                && failed.inDoubt()
                && (failed.cause() instanceof RefusedException || failed.cause() instanceof UnusableKeyException)) {
            failed.cause().addSuppressed(new InDoubtMarker());
        }
    }

    /** Whether this exception left a call in doubt on its way out. */
    public static boolean isOn(Throwable thrown) {
        return Arrays.stream(thrown.getSuppressed()).anyMatch(InDoubtMarker.class::isInstance);
    }
}
