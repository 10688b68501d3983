package dev.semel.torture.node;

import dev.semel.Outcome;

/**
 * What a client is told.
 *
 * @param text the receipts of the effects, joined by {@code +}; or a rejection's number; or the reason for neither
 */
public record Answer(Status status, String text) {

    public enum Status {
        DONE,
        REJECTED,
        /** A final refusal that no client here has earned, such as "key reused". */
        WRONG,
        IN_DOUBT,
        TRY_AGAIN
    }

    public static Answer done(String receipts) {
        return new Answer(Status.DONE, receipts);
    }

    public static Answer tryAgain(String reason) {
        return new Answer(Status.TRY_AGAIN, reason);
    }

    static Answer of(Outcome<String> outcome) {
        if (outcome instanceof Outcome.Completed<String> completed) {
            return done(completed.value());
        }
        if (outcome instanceof Outcome.Rejected<String> rejected) {
            return of(rejected.rejection());
        }
        if (outcome instanceof Outcome.Failed<String> failed) {
            return new Answer(failed.inDoubt() ? Status.IN_DOUBT : Status.TRY_AGAIN, name(failed.cause()));
        }
        Outcome.Refused<String> refused = (Outcome.Refused<String>) outcome;
        Status status = switch (refused.reason()) {
            case IN_PROGRESS, STORE_UNAVAILABLE, OVERLOADED -> Status.TRY_AGAIN;
            case IN_DOUBT -> Status.IN_DOUBT;
            default -> Status.WRONG;
        };
        return new Answer(status, name(refused.exception()));
    }

    static Answer of(Throwable thrown) {
        return thrown instanceof Declined declined
                ? new Answer(Status.REJECTED, String.valueOf(declined.getMessage()))
                : tryAgain(name(thrown));
    }

    private static String name(Throwable thrown) {
        return thrown.getClass().getSimpleName();
    }

    /** Whether a client stops retrying. */
    public boolean isFinal() {
        return status != Status.IN_DOUBT && status != Status.TRY_AGAIN;
    }

    @Override
    public String toString() {
        return status + " " + text;
    }
}
