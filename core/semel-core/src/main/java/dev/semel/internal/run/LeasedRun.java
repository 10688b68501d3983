package dev.semel.internal.run;

import dev.semel.Outcome;
import dev.semel.OverloadedException;
import dev.semel.RefusedException;
import dev.semel.State;
import dev.semel.StoreUnavailableException;
import dev.semel.internal.call.BoundCall;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.lease.ClaimAttempt;
import dev.semel.internal.lease.HolderRole;
import dev.semel.internal.lease.LeaseHolder;
import dev.semel.internal.record.Change;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.RecordData.Request;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.record.Tokens;
import dev.semel.internal.record.Transition;
import dev.semel.internal.runtime.Engine;
import dev.semel.internal.runtime.Errors;
import dev.semel.store.RecordId;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Wins a record and runs work under its lease. It needs no call, so a run can also start from a record that was found
 * in the store. {@link LeasedCall} decides for a call which way to try. Its methods run one at a time, on the executor.
 */
public final class LeasedRun<T extends @Nullable Object> {
    private static final String NEVER_STARTED = "a retry took it over but never started";

    /** Runs the work once the record is held, and ends the lease. The stage never fails. */
    @FunctionalInterface
    public interface Body<T extends @Nullable Object> {
        CompletableFuture<Outcome<T>> start(LeaseHolder holder, boolean rerun);

        /**
         * Returns whether the work goes on without this run once its record is stored, as durable work does. Whoever
         * started the run then waits for the end, and reports it.
         */
        default boolean goesOnAlone() {
            return false;
        }
    }

    private final OperationDefinition<T> operation;
    private final Engine engine;
    private final RecordId id;
    private final CallExecutor executor;
    private final Body<T> body;
    private final BiConsumer<LeasedRun<T>, Optional<DecodedRecord>> whenLost;
    private final CompletableFuture<Outcome<T>> outcome = new CompletableFuture<>();

    /** @param whenLost is given this run and what another writer left, and must try again or {@link #finish} the run */
    LeasedRun(
            OperationDefinition<T> operation,
            RecordId id,
            CallExecutor executor,
            Body<T> body,
            BiConsumer<LeasedRun<T>, Optional<DecodedRecord>> whenLost) {
        this.operation = operation;
        this.engine = operation.engine();
        this.id = id;
        this.executor = executor;
        this.body = body;
        this.whenLost = whenLost;
    }

    /** Takes a record over and runs its work on this thread. If another writer is first, nothing runs. */
    public static <T extends @Nullable Object> void resume(
            OperationDefinition<T> operation, DecodedRecord found, Body<T> body) {
        CallingThread thread = new CallingThread(operation.engine().scheduler());
        LeasedRun<T> run = new LeasedRun<>(
                operation,
                found.id(),
                thread,
                body,
                (lost, left) -> lost.refuse(Errors.inProgress(operation.subject(found.id()))));
        thread.runUntil(run.start(() -> run.takeOver(found)));
    }

    /** Counts the run in and makes its first try. The stage ends on the executor, unless the run is refused at once. */
    CompletableFuture<Outcome<T>> start(Runnable firstTry) {
        if (!engine.inFlight().tryEnter()) {
            answer(overloaded(engine.inFlight().limit() + " calls are in flight"));
        } else if (engine.inFlight().isClosing()) {
            refuse(Errors.closed());
        } else {
            firstTry.run();
        }
        return outcome;
    }

    /** Tries to claim a key that has no record. */
    void claim(BoundCall call) {
        ClaimAttempt claim = attempt(
                owner -> StateMachine.claim(call.request(), owner, operation.lease())
                        .withPayload(call.payload()),
                StateMachine.release(NEVER_STARTED));
        runIfWon(claim, claim::insert, false);
    }

    /** Tries to claim a key that was freed. See {@link StateMachine#claimFreed}. */
    void claimFreed(DecodedRecord freed, BoundCall call, Request comparable) {
        ClaimAttempt claim = attempt(
                owner -> StateMachine.claimFreed(freed, call.request(), comparable, owner, operation.lease())
                        .withPayload(call.payload()),
                StateMachine.release(NEVER_STARTED));
        runIfWon(claim, () -> claim.replace(freed), false);
    }

    /** Tries to take over a record that is interrupted, or in doubt and safe to rerun. */
    void takeOver(DecodedRecord found) {
        ClaimAttempt claim = attempt(
                owner -> StateMachine.takeOver(found, owner, operation.lease()), StateMachine.stop(NEVER_STARTED));
        runIfWon(claim, () -> claim.replace(found), found.state() == State.IN_DOUBT);
    }

    /** Goes on with the store's answer on the executor. If the store fails, the run is refused. */
    <V> void then(CompletableFuture<V> stage, Consumer<V> next) {
        stage.whenCompleteAsync(
                (value, failure) -> {
                    try {
                        if (failure == null) {
                            next.accept(value);
                        } else {
                            refuse(Errors.storeUnavailable(failure));
                        }
                    } catch (StoreUnavailableException laterScheme) {
                        refuse(laterScheme);
                    } catch (Throwable unexpected) {
                        abort(unexpected);
                    }
                },
                executor);
    }

    /** Ends a run whose caller {@linkplain CallExecutor#hasGivenUp has given up}. */
    void giveUp() {
        if (executor instanceof CallingThread) {
            abort(Errors.interrupted(operation.subject(id)));
        } else {
            finish(overloaded("The call's executor rejected a task, or did not start it in time"));
        }
    }

    void refuse(RefusedException refusal) {
        finish(new Outcome.Refused<>(refusal));
    }

    void finish(Outcome<T> result) {
        engine.inFlight().leave();
        answer(result);
    }

    private ClaimAttempt attempt(LongFunction<Change.Put> change, Transition undo) {
        long owner = Tokens.next();
        return new ClaimAttempt(engine, id, HolderRole.owner(owner, operation.lease()), change.apply(owner), undo);
    }

    private void runIfWon(ClaimAttempt claim, Supplier<CompletableFuture<ClaimAttempt.Result>> write, boolean rerun) {
        then(executor.waitsForStore() ? engine.store().awaited(write) : write.get(), result -> {
            if (result instanceof ClaimAttempt.Won won) {
                runUnderLiveLease(claim, won.holder(), rerun);
            } else {
                whenLost.accept(this, ((ClaimAttempt.Lost) result).found());
            }
        });
    }

    /** The store's answer, or the executor, may have been so slow that the lease has run out. */
    private void runUnderLiveLease(ClaimAttempt claim, LeaseHolder holder, boolean rerun) {
        if (holder.isFresh()) {
            run(claim, holder, rerun);
            return;
        }
        engine.store()
                .send(holder::renew)
                .whenCompleteAsync(
                        (held, failure) -> {
                            if (failure == null && held) {
                                run(claim, holder, rerun);
                            } else {
                                claim.undo(holder);
                                // Durable work has been accepted by now, so its caller must not hear that nothing will
                                // run.
                                refuse(
                                        failure == null || body.goesOnAlone()
                                                ? Errors.inProgress(operation.subject(id))
                                                : Errors.storeUnavailable(failure));
                            }
                        },
                        executor);
    }

    private void run(ClaimAttempt claim, LeaseHolder holder, boolean rerun) {
        if (executor.hasGivenUp()) {
            CompletableFuture<Boolean> undone = engine.store().send(() -> claim.undo(holder));
            // Durable work stays accepted whatever becomes of this write, so its caller must not hear of a failure.
            then(body.goesOnAlone() ? undone.exceptionally(failure -> false) : undone, ended -> giveUp());
        } else {
            then(body.start(holder, rerun), this::finish);
        }
    }

    private Outcome<T> overloaded(String why) {
        return new Outcome.Refused<>(new OverloadedException(why + ". Nothing ran; retry later with the same key"));
    }

    private void answer(Outcome<T> result) {
        if (executor == CallExecutor.Inline.EXECUTOR && engine.events().mayBlock()) {
            engine.scheduler().workers().execute(() -> announce(result));
        } else {
            announce(result);
        }
    }

    private void announce(Outcome<T> result) {
        try {
            if (!body.goesOnAlone()) {
                engine.events().called(operation.name(), result);
            }
        } finally {
            outcome.complete(result);
        }
    }

    private void abort(Throwable cause) {
        if (!outcome.isDone()) {
            engine.inFlight().leave();
            outcome.completeExceptionally(cause);
        }
    }
}
