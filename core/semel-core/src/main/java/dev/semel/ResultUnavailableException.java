package dev.semel;

import org.jspecify.annotations.Nullable;

/**
 * The work has run and will not run again, but its result cannot be replayed: it was too large or could not be
 * encoded, or the codec cannot read it now.
 */
public final class ResultUnavailableException extends RefusedException {
    public ResultUnavailableException(String subject, String why, @Nullable Throwable cause) {
        super(Reason.RESULT_UNAVAILABLE, "The call with " + subject + " has been carried out, but " + why, cause);
    }
}
