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
import java.util.function.Supplier;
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

    public static final Answer ACCEPTED = new Answer(Status.ACCEPTED, "accepted");
    public static final Answer CANCELLED = new Answer(Status.CANCELLED, "cancelled");
    public static final Answer ABSENT = new Answer(Status.ABSENT, "absent");

    public enum Status {
        DONE,
        REJECTED,
        /** Durable work has been stored; or a cancel came too late, and was not told the result. */
        ACCEPTED,
        /** Durable work was refused or rolled back, so it must have no effect. */
        NOT_ACCEPTED,
        /** The status of a key without a record. */
        ABSENT,
        CANCELLED,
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
        return refusal(((Outcome.Refused<String>) outcome).exception());
    }

    /** Asks for a status. One that is not final is to be asked for again. */
    static Answer ofStatus(Supplier<dev.semel.Status<String>> question) {
        try {
            dev.semel.Status<String> status = question.get();
            return switch (status.state()) {
                case COMPLETED ->
                    status.result()
                            .map(receipts -> new Answer(Status.DONE, receipts, true))
                            .or(() -> status.rejection()
                                    .map(thrown ->
                                            new Answer(Status.REJECTED, String.valueOf(thrown.getMessage()), true)))
                            .orElse(new Answer(Status.WRONG, "no-result"));
                case ABSENT -> ABSENT;
                case CANCELLED -> CANCELLED;
                case UNDONE -> new Answer(Status.WRONG, "undone");
                case IN_DOUBT -> new Answer(Status.IN_DOUBT, status.state().name());
                case RUNNING, INTERRUPTED, QUEUED, PARKED ->
                    tryAgain(status.state().name());
            };
        } catch (RefusedException e) {
            return refusal(e);
        } catch (RuntimeException e) {
            return of(e);
        }
    }

    /** The same for a cancel. Unprotected it is only a question, and "absent" is taken for "cancelled". */
    static Answer ofCancel(Supplier<dev.semel.Status<String>> cancel) {
        Answer answer = ofStatus(cancel);
        return answer.equals(ABSENT) ? CANCELLED : answer;
    }

    private static Answer refusal(RefusedException refused) {
        if (refused.reason() == RefusedException.Reason.KEY_CANCELLED) {
            return CANCELLED;
        }
        Status status = switch (refused.reason()) {
            case IN_PROGRESS, STORE_UNAVAILABLE, OVERLOADED, WORK_CONTINUES -> Status.TRY_AGAIN;
            case IN_DOUBT -> Status.IN_DOUBT;
            default -> Status.WRONG;
        };
        return failure(status, refused);
    }

    static Answer of(Throwable thrown) {
        return thrown instanceof Declined declined
                ? new Answer(Status.REJECTED, String.valueOf(declined.getMessage()))
                : failure(Status.TRY_AGAIN, thrown);
    }

    static Answer failure(Status status, Throwable thrown) {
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
        return switch (status) {
            case DONE, REJECTED, ACCEPTED, ABSENT, CANCELLED, WRONG -> true;
            case NOT_ACCEPTED, IN_DOUBT, TRY_AGAIN, UNEXPECTED -> false;
        };
    }

    @Override
    public String toString() {
        return status + " " + text + (replayed ? " replayed" : "");
    }
}
