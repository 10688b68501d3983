package dev.semel.http.internal.recording;

import dev.semel.RefusedException;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.internal.Causes;
import org.jspecify.annotations.Nullable;

/** What a handler behind a filter, or its framework, has said about the request's effect. Thread-safe. */
public final class HandlerReport {
    /** An exception that the application has turned into a response. */
    record HandledException(Throwable thrown, boolean handlerRan) {}

    private volatile boolean nothingHappened;
    private volatile boolean validationFailed;
    volatile @Nullable String doubt;
    volatile @Nullable HandledException handled;

    public void nothingHappened() {
        nothingHappened = true;
    }

    public void validationFailed() {
        validationFailed = true;
    }

    /** Notes that the response has a 4xx status or shows the form again. Only then does a failed validation count. */
    public void inputRejected() {
        if (validationFailed) {
            nothingHappened = true;
        }
    }

    public void markInDoubt(String cause) {
        doubt = cause;
    }

    public void exceptionHandled(Throwable thrown, boolean handlerRan) {
        HandledException earlier = handled;
        handled = new HandledException(thrown, handlerRan || (earlier != null && earlier.handlerRan()));
    }

    /** Returns whether the handler was refused because a record of its own may be carrying the request out. */
    boolean continuesElsewhere() {
        HandledException exception = handled;
        return exception != null && meansContinuing(exception.thrown());
    }

    static boolean meansContinuing(Throwable thrown) {
        return Causes.chain(thrown)
                .anyMatch(cause -> cause instanceof RefusedException refused
                        && InnerRefusal.mayBeCarriedOut(
                                ProblemException.of(refused.reason()).problem()));
    }

    /** Returns whether the handler said that nothing happened, and has reported no doubt. */
    public boolean hadNoEffect() {
        return nothingHappened && doubt == null;
    }
}
