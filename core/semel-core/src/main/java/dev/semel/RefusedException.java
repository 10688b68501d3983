package dev.semel;

import org.jspecify.annotations.Nullable;

/**
 * Semel did not run the work for this call, and has no result to return. An earlier call with the same key may still
 * have run it: see {@link #reason()}. There is one subclass for each reason.
 */
public abstract class RefusedException extends RuntimeException {

    /** Why a call was refused. */
    public enum Reason {
        /** See {@link InProgressException}. */
        IN_PROGRESS,
        /** See {@link KeyReusedException}. */
        KEY_REUSED,
        /** See {@link CredentialChangedException}. */
        CREDENTIAL_CHANGED,
        /** See {@link InDoubtException}. */
        IN_DOUBT,
        /** See {@link ResultUnavailableException}. */
        RESULT_UNAVAILABLE,
        /** See {@link StoreUnavailableException}. */
        STORE_UNAVAILABLE,
        /** See {@link OverloadedException}. */
        OVERLOADED,
        /** See {@link KeyCancelledException}. */
        KEY_CANCELLED,
        /** See {@link WorkContinuesException}. */
        WORK_CONTINUES,
        /** See {@link UndoneException}. */
        UNDONE
    }

    private final Reason reason;

    RefusedException(Reason reason, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
    }

    /** Returns the reason for the refusal. */
    public final Reason reason() {
        return reason;
    }
}
