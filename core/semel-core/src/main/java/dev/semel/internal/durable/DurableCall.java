package dev.semel.internal.durable;

import dev.semel.InDoubtException;
import dev.semel.Outcome;
import dev.semel.RefusedException;
import dev.semel.StoreUnavailableException;
import dev.semel.WorkContinuesException;
import dev.semel.internal.Sha256;
import dev.semel.internal.call.BoundCall;
import dev.semel.internal.call.CallData;
import dev.semel.internal.call.Lookups;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.call.RecordInsert;
import dev.semel.internal.lease.HeldRecord;
import dev.semel.internal.record.Change;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.DurableInput;
import dev.semel.internal.record.DurableStates;
import dev.semel.internal.record.Journal;
import dev.semel.internal.record.PrintedId;
import dev.semel.internal.record.RecordKind;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.record.StateMachine.Next;
import dev.semel.internal.record.StateMachine.Policy;
import dev.semel.internal.run.LeasedCall;
import dev.semel.internal.runtime.Errors;
import dev.semel.internal.runtime.Polling;
import dev.semel.internal.runtime.Scheduler;
import dev.semel.internal.runtime.Stages;
import dev.semel.internal.runtime.StoreClient;
import dev.semel.internal.transaction.TransactionalCall;
import dev.semel.store.StoreException;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One call of a durable operation, on the caller's thread. Only the call that makes the record runs an attempt. Later
 * attempts run in the background, so that a client's retries change neither their pauses nor their count.
 */
public final class DurableCall<I extends @Nullable Object, T extends @Nullable Object> {
    private final DurableDefinition<I, T> definition;
    private final OperationDefinition<T> operation;
    private final StoreClient store;
    private final Consumer<DecodedRecord> background;
    private final DurableInput input;
    private final @Nullable I decodedInput;
    private final BoundCall call;

    /**
     * Encodes the input, or throws {@link IllegalArgumentException}. A call without a payload is bound to its input.
     *
     * @param background is given a record that may be due, so that it need not wait for a scan
     */
    public DurableCall(
            DurableDefinition<I, T> definition, Consumer<DecodedRecord> background, CallData given, I value) {
        this.definition = definition;
        this.operation = definition.operation();
        this.store = operation.store();
        this.background = background;
        this.input = definition.capture(given, value);
        this.decodedInput = definition.readBack(input, given.tenant());
        byte[] encoded = input.input();
        boolean boundToInput = given.payloadDigest() == null;
        this.call = BoundCall.of(operation, boundToInput ? given.withPayloadDigest(Sha256.of(encoded)) : given)
                .withInput(
                        Journal.startingWith(input).write(),
                        record -> boundToInput && definition.hasInput(record, encoded));
    }

    /** Runs the first attempt unless the call has been made before, and then waits for the end. */
    public Outcome<T> run() {
        if (Thread.currentThread().isInterrupted()) {
            throw Errors.interrupted(call.subject());
        }
        Outcome<T> outcome = firstAttempt();
        if (outcome instanceof Outcome.Refused<T> refused) {
            outcome = switch (refused.reason()) {
                case WORK_CONTINUES -> awaitEnd(outcome);
                case IN_PROGRESS, IN_DOUBT -> awaitEnd(new Outcome.Refused<>(mayBeAccepted()));
                case STORE_UNAVAILABLE -> new Outcome.Refused<>(afterStoreFailure(refused.exception()));
                default -> outcome;
            };
        }
        operation.events().called(operation.name(), outcome);
        return outcome;
    }

    /** Stores the work for any node to run, and returns the record that the key then has. */
    public DecodedRecord submit() {
        operation.engine().checkOpen();
        DecodedRecord record;
        try {
            record = store.await(RecordInsert.unlessPresent(call, this::submission));
        } catch (StoreUnavailableException e) {
            throw afterStoreFailure(e);
        }
        DecodedRecord accepted = checkAccepted(adopted(record));
        background.accept(accepted);
        return accepted;
    }

    /** The same as {@link #submit}, in a transaction that its caller commits. */
    public DecodedRecord submit(TransactionalCall<T> transaction) {
        return checkAccepted(
                transaction.insert(call, this::submission).orElseThrow(() -> Errors.inProgress(call.subject())));
    }

    private Change.Put submission(Optional<DecodedRecord> freed) {
        Change.Put claim = freed.map(record -> StateMachine.claimFreed(
                        record, call.request(), call.comparableTo(record), 0, operation.lease()))
                .orElseGet(() -> StateMachine.claim(call.request(), 0, operation.lease()));
        return DurableStates.submit(claim.withPayload(call.payload()));
    }

    private DecodedRecord checkAccepted(DecodedRecord record) {
        Next next = nextAt(record);
        if (!isContinuing(record, next)
                && next != Next.REPLAY
                && Lookups.outcome(operation, record, next) instanceof Outcome.Refused<T> refused) {
            throw refused.exception();
        }
        return record;
    }

    private Outcome<T> firstAttempt() {
        try {
            return LeasedCall.await(operation, call, (DurableRun.Body<T>)
                    (holder, rerun) -> new DurableRun<>(definition, holder, false).run(decodedInput));
        } catch (CancellationException afterTheClaim) {
            return DurableEnd.continuing(operation, call.id(), null);
        }
    }

    /** Polls the record. {@code latest} is the answer for as long as the record says nothing newer. */
    private Outcome<T> awaitEnd(Outcome<T> latest) {
        Scheduler scheduler = operation.engine().scheduler();
        Polling polling = new Polling(scheduler, operation.maxWait());
        Outcome<T> answer = latest;
        try {
            while (true) {
                Optional<DecodedRecord> found = store.readPresent(call.id()).map(this::adopted);
                if (found.isEmpty()) {
                    return answer;
                }
                DecodedRecord record = found.get();
                Next next = nextAt(record);
                if (!isContinuing(record, next)) {
                    return Lookups.outcome(operation, record, next);
                }
                if (!(answer instanceof Outcome.Refused<T> refused
                        && refused.exception() instanceof WorkContinuesException)) {
                    answer = DurableEnd.continuing(operation, call.id(), null);
                }
                background.accept(record);
                if (record.progress().durable().parked()
                        || !polling.hasTimeLeft()
                        || operation.engine().inFlight().isClosing()) {
                    return answer;
                }
                scheduler.sleep(polling.nextPause());
            }
        } catch (StoreUnavailableException e) {
            return answer;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return answer;
        }
    }

    /** Makes the record durable if this call began it before a deploy made its operation durable. */
    private DecodedRecord adopted(DecodedRecord record) {
        if (record.request().kind() != RecordKind.STEPPED || nextAt(record) != Next.HOLD) {
            return record;
        }
        try {
            store.await(HeldRecord.changeIfUnchanged(store, record, DurableStates.adopt(input), 1));
            return store.readPresent(call.id()).orElse(record);
        } catch (StoreUnavailableException e) {
            return record;
        }
    }

    private Next nextAt(DecodedRecord record) {
        return StateMachine.next(record, call.comparableTo(record), Policy.HOLD);
    }

    private static boolean isContinuing(DecodedRecord record, Next next) {
        return next == Next.WAIT_FOR_OWNER && record.request().durable();
    }

    /** A claim that got no answer may have been stored, and is then never taken back: a duplicate may have seen it. */
    private RefusedException afterStoreFailure(RefusedException refusal) {
        Throwable cause = refusal.getCause();
        if (cause == null || Stages.kindOf(cause) != StoreException.Kind.UNKNOWN) {
            return refusal;
        }
        InDoubtException unknown = mayBeAccepted();
        unknown.addSuppressed(refusal);
        return unknown;
    }

    private InDoubtException mayBeAccepted() {
        return new InDoubtException(
                "The store did not confirm the call with " + call.subject()
                        + ". It may have been accepted, and its work then"
                        + " runs. Retry with the same key, or cancel the key, to find out",
                PrintedId.withoutAttempt(call.id()).toString());
    }
}
