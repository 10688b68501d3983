package dev.semel.internal.runtime;

import dev.semel.CommitFailedException;
import dev.semel.CommitUnknownException;
import dev.semel.InProgressException;
import dev.semel.StoreUnavailableException;
import dev.semel.internal.Causes;
import dev.semel.store.StoreException;
import java.util.concurrent.CancellationException;

/** Words the exceptions that several parts of the engine throw. A {@code subject} names a call by key and operation. */
public final class Errors {
    private Errors() {}

    public static StoreUnavailableException storeUnavailable(Throwable failure) {
        Throwable cause = Causes.unwrap(failure);
        String why = cause.getMessage() == null ? cause.toString() : cause.getMessage();
        return new StoreUnavailableException("Semel's store is unavailable: " + why, cause);
    }

    public static StoreUnavailableException closed() {
        return new StoreUnavailableException("This Semel has been closed", null);
    }

    public static InProgressException inProgress(String subject) {
        return new InProgressException("A call with " + subject + " is in progress. Retry later with the same key");
    }

    public static CancellationException interrupted(String subject) {
        return new CancellationException("The thread was interrupted, so the call with " + subject + " did not run");
    }

    public static CommitFailedException rolledBack(String subject, Throwable cause) {
        return new CommitFailedException("The call with " + subject + " was rolled back: " + cause.getMessage(), cause);
    }

    public static RuntimeException commitFailed(String subject, StoreException cause) {
        if (cause.kind() != StoreException.Kind.UNKNOWN) {
            return rolledBack(subject, cause);
        }
        return new CommitUnknownException(
                "The call with " + subject + " may or may not have committed. Retry with the same key to find out: "
                        + cause.getMessage(),
                cause);
    }
}
