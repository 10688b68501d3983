package dev.semel.internal.doubt;

import dev.semel.NotInDoubtException;
import dev.semel.Outcome;
import dev.semel.Resolution;
import dev.semel.State;
import dev.semel.TooEarlyException;
import dev.semel.internal.Checks;
import dev.semel.internal.DurationText;
import dev.semel.internal.Text;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.codec.OutcomeCodec;
import dev.semel.internal.lease.HeldRecord;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.DurableStates;
import dev.semel.internal.record.PrintedId;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.record.Transition;
import dev.semel.internal.runtime.Engine;
import dev.semel.internal.runtime.Errors;
import dev.semel.internal.runtime.StoreClient;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A person's change to one attempt. A failed write is not retried in the background; the caller gets the error. */
public final class ManualChange {
    private static final int MAX_TRIES = 8;
    private static final int MAX_SOURCE_BYTES = 200;

    private final Engine engine;
    private final PrintedId id;
    private final String source;

    public ManualChange(Engine engine, String id, String source) {
        this.engine = engine;
        this.id = PrintedId.parse(id);
        this.source = Checks.identifier("source", source, MAX_SOURCE_BYTES);
    }

    /** Resolves an operation's doubt about {@code step}, which is empty for an operation without steps. */
    public <R extends @Nullable Object> void resolve(
            OperationDefinition<?> operation, String step, OutcomeCodec<R> codec, Resolution<R> resolution) {
        settle(Settlement.of(resolution, outcome -> List.of(encode(codec, outcome))), record -> {
            operation.checkOwns(record);
            checkStep(record, step);
            checkNotTooEarly(record, resolution);
        });
    }

    /** Resolves any operation's doubt as "it did not happen". If forced, it does not wait for the settle delay. */
    public void resolveNotHappened(boolean forced) {
        Resolution<?> resolution = Resolution.notHappened();
        settle(Settlement.of(resolution, outcome -> List.of()), record -> {
            if (!forced) {
                checkNotTooEarly(record, resolution);
            }
        });
    }

    /** Completes the record without a result, if the attempt is still interrupted, queued or parked. */
    public void abandon() {
        change(
                "Abandoned",
                StateMachine.abandon(),
                "abandoned: that attempt is not interrupted, queued or parked",
                record -> record.state() == State.INTERRUPTED
                        || record.state() == State.QUEUED
                        || record.state() == State.PARKED);
    }

    /** Makes durable work due now, if it is queued or parked. */
    public void resume() {
        change(
                "Resumed",
                DurableStates.resume(),
                "resumed: that attempt is not queued or parked durable work",
                record -> record.state() == State.QUEUED
                        || record.progress().durable().parked());
    }

    /** Asks for durable work to be undone, if it is unfinished. */
    public void undo() {
        change(
                "Asked to undo",
                DurableStates.requestUndo(),
                "undone: that attempt is not unfinished durable work",
                record ->
                        record.request().durable() && !record.progress().phase().isFinal());
    }

    private void change(String action, Transition transition, String refusal, Predicate<DecodedRecord> allowed) {
        DecodedRecord before = update(
                engine.store(),
                id.record(),
                found -> found.filter(record -> record.printedId().equals(id) && allowed.test(record))
                        .orElseThrow(() ->
                                new IllegalStateException("Record " + id + " was not " + refusal + ". Now there is "
                                        + found.map(record -> describeNow(record, allowed))
                                                .orElse("no such record"))),
                transition);
        engine.events().changed(action, before, source);
    }

    /** Says what a record is that a change was refused for, and what to do about it. */
    private String describeNow(DecodedRecord record, Predicate<DecodedRecord> allowed) {
        String now = record.printedId() + ", which is " + Text.kebabCase(record.state());
        if (allowed.test(record)) {
            return now + (id.namesAttempt() ? ". That is a later attempt" : ". Your id names no attempt")
                    + ": check it, and use its id";
        }
        return now
                + switch (record.state()) {
                    case IN_DOUBT -> ". Find out whether it happened, and resolve it";
                    case RUNNING -> ". Wait until that attempt has ended";
                    case INTERRUPTED -> ". It is not durable work: retry its call, or abandon it";
                    case ABSENT, QUEUED, PARKED, COMPLETED, CANCELLED, UNDONE -> "";
                };
    }

    private void settle(Settlement settlement, Consumer<DecodedRecord> check) {
        DecodedRecord before = update(
                engine.store(),
                id.record(),
                found -> {
                    DecodedRecord record = inDoubt(found);
                    check.accept(record);
                    return record;
                },
                settlement.choices().get(0));
        settlement.report(engine.events(), before, source).run();
    }

    /** Makes a transition to the record that {@code check} accepts, and returns the record as it was just before. */
    public static DecodedRecord update(
            StoreClient store,
            RecordId id,
            Function<Optional<DecodedRecord>, DecodedRecord> check,
            Transition transition) {
        for (int tries = 0; tries < MAX_TRIES; tries++) {
            DecodedRecord record = check.apply(store.readPresent(id));
            if (store.await(HeldRecord.changeIfUnchanged(store, record, transition, MAX_TRIES))) {
                return record;
            }
        }
        throw Errors.storeUnavailable(
                new StoreException(StoreException.Kind.NOT_APPLIED, "Other writers keep changing the record"));
    }

    private DecodedRecord inDoubt(Optional<DecodedRecord> found) {
        String obstacle = switch (found.map(DecodedRecord::state).orElse(State.ABSENT)) {
            case ABSENT -> "there is no such record";
            case COMPLETED -> "it is completed";
            case CANCELLED -> "it is cancelled";
            case UNDONE -> "it has been undone";
            case QUEUED, PARKED -> "it is durable work that is between two steps, so resume, undo or abandon it";
            case RUNNING -> "it is running";
            case INTERRUPTED -> "it is between two steps, and a retry resumes it";
            case IN_DOUBT ->
                found.map(DecodedRecord::printedId)
                        .filter(now -> !now.equals(id))
                        .map(now -> id.namesAttempt()
                                ? "a later attempt, " + now + ", is the one in doubt now"
                                : "that id names no attempt. Check " + now + ", which is in doubt, and use its id")
                        .orElse(null);
        };
        if (obstacle != null) {
            throw new NotInDoubtException("Record " + id + " was not resolved: " + obstacle);
        }
        return found.orElseThrow();
    }

    private void checkStep(DecodedRecord record, String step) {
        if (!record.progress().step().equals(step)) {
            throw new IllegalArgumentException("Record " + id + " is in doubt about "
                    + describe(record.progress().step()) + ", not " + describe(step));
        }
    }

    private void checkNotTooEarly(DecodedRecord record, Resolution<?> resolution) {
        Settlement.timeUntilValid(resolution, record, record.request().settle()).ifPresent(left -> {
            throw new TooEarlyException(
                    "Record " + id + " was not resolved: its request may still take effect for another "
                            + DurationText.format(
                                    Duration.ofSeconds(left.plusMillis(999).toSeconds()))
                            + ". Check again after that, or force it if you know that the request has ended",
                    left);
        });
    }

    private static String describe(String step) {
        return step.isEmpty() ? "the whole operation" : "step " + Text.quote(step);
    }

    /** Encodes a resolution's result or rejection, or throws {@link IllegalArgumentException}. */
    public static <R extends @Nullable Object> byte[] encode(OutcomeCodec<R> codec, Outcome<R> outcome) {
        try {
            return codec.encode(outcome);
        } catch (OutcomeCodec.UnstorableException e) {
            throw new IllegalArgumentException("The resolution cannot be stored: " + e.getMessage(), e);
        }
    }
}
