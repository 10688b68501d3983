package dev.semel;

import org.jspecify.annotations.Nullable;

/**
 * The work has run and will not run again, but its result cannot be replayed: it was too large or could not be
 * encoded, or the codec cannot read it now.
 */
public final class ResultUnavailableException extends RefusedException {
    /** Creates the exception. Semel throws it, and your tests can too. */
    public ResultUnavailableException(String message, @Nullable Throwable cause) {
        super(Reason.RESULT_UNAVAILABLE, message, cause);
    }
}
