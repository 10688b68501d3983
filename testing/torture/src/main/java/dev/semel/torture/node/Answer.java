package dev.semel.torture.node;

import dev.semel.CommitFailedException;
import dev.semel.CommitUnknownException;
import dev.semel.Outcome;
import dev.semel.RefusedException;
import dev.semel.SupersededException;
import dev.semel.store.StoreException;
import java.sql.SQLException;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * What a client is told.
 *
 * @param text the receipts of the effects, joined by {@code +}; or a rejection's number; or the reason for neither
 * @param replayed whether Semel says that it comes from a record
 */
public record Answer(Status status, String text, boolean replayed) {
    private static final List<Class<? extends Exception>> EXPECTED = List.of(
            SQLException.class,
            StoreException.class,
            RefusedException.class,
            CommitFailedException.class,
            CommitUnknownException.class,
            SupersededException.class,
            Shop.Mishap.class,
            RemoteBank.Busy.class,
            RemoteBank.NoAnswer.class);

    /** Semel reports whatever a store throws as the store's failure, so these are looked for among the causes. */
    private static final List<Class<? extends Throwable>> BUGS = List.of(
            NullPointerException.class,
            ClassCastException.class,
            IndexOutOfBoundsException.class,
            ConcurrentModificationException.class,
            NoSuchElementException.class,
            ArithmeticException.class,
            Error.class);

    private static final int MAX_CAUSES = 16;

    public enum Status {
        DONE,
        REJECTED,
        /** A final refusal that no client here should get, such as "key reused". */
        WRONG,
        IN_DOUBT,
        TRY_AGAIN,
        /** A failure that no fault explains. The client retries, but the run fails. */
        UNEXPECTED
    }

    public Answer(Status status, String text) {
        this(status, text, false);
    }

    public static Answer done(String receipts) {
        return new Answer(Status.DONE, receipts);
    }

    public static Answer tryAgain(String reason) {
        return new Answer(Status.TRY_AGAIN, reason);
    }

    static Answer of(Outcome<String> outcome) {
        if (outcome instanceof Outcome.Completed<String> completed) {
            return new Answer(Status.DONE, completed.value(), completed.replayed());
        }
        if (outcome instanceof Outcome.Rejected<String> rejected) {
            return new Answer(
                    Status.REJECTED, String.valueOf(rejected.rejection().getMessage()), rejected.replayed());
        }
        if (outcome instanceof Outcome.Failed<String> failed) {
            return failure(failed.inDoubt() ? Status.IN_DOUBT : Status.TRY_AGAIN, failed.cause());
        }
        Outcome.Refused<String> refused = (Outcome.Refused<String>) outcome;
        Status status = switch (refused.reason()) {
            case IN_PROGRESS, STORE_UNAVAILABLE, OVERLOADED -> Status.TRY_AGAIN;
            case IN_DOUBT -> Status.IN_DOUBT;
            default -> Status.WRONG;
        };
        return failure(status, refused.exception());
    }

    static Answer of(Throwable thrown) {
        return thrown instanceof Declined declined
                ? new Answer(Status.REJECTED, String.valueOf(declined.getMessage()))
                : failure(Status.TRY_AGAIN, thrown);
    }

    private static Answer failure(Status status, Throwable thrown) {
        String name = thrown.getClass().getSimpleName();
        boolean hidesABug = Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .anyMatch(cause -> BUGS.stream().anyMatch(type -> type.isInstance(cause)));
        if (!hidesABug && EXPECTED.stream().anyMatch(type -> type.isInstance(thrown))) {
            return new Answer(status, name);
        }
        LoggerFactory.getLogger(Answer.class).error("No fault explains this", thrown);
        return new Answer(Status.UNEXPECTED, name);
    }

    /** Whether a client stops retrying. */
    public boolean isFinal() {
        return status == Status.DONE || status == Status.REJECTED || status == Status.WRONG;
    }

    @Override
    public String toString() {
        return status + " " + text + (replayed ? " replayed" : "");
    }
}
