package dev.semel.internal.run;

import dev.semel.Outcome;
import dev.semel.internal.call.BoundCall;
import dev.semel.internal.call.Effect;
import dev.semel.internal.call.Lookups;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.doubt.ResolverCall;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.RecordData.Request;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.record.StateMachine.Next;
import dev.semel.internal.runtime.Errors;
import dev.semel.internal.runtime.Polling;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a call under the leased guarantee does about the record that it finds: replay it, wait, ask a resolver,
 * or try to win it with a {@link LeasedRun}. Its methods run one at a time, on the call's executor.
 */
public final class LeasedCall<T extends @Nullable Object> {
    /** How often a call may lose a race and decide again, without waiting, before it is refused as in progress. */
    private static final int MAX_RACES = 8;

    private final OperationDefinition<T> operation;
    private final BoundCall call;
    private final CallExecutor executor;
    private final LeasedRun<T> run;
    private final Polling polling;
    private int races;
    private boolean askedResolver;

    private LeasedCall(
            OperationDefinition<T> operation, BoundCall call, CallExecutor executor, LeasedRun.Body<T> body) {
        this.operation = operation;
        this.call = call;
        this.executor = executor;
        this.polling =
                new Polling(operation.engine().scheduler(), body.goesOnAlone() ? Duration.ZERO : operation.maxWait());
        this.run = new LeasedRun<>(operation, call.id(), executor, body, (lost, found) -> lostRace(found));
    }

    /** Makes a call. The stage ends on the executor, unless the call is refused at once. */
    public static <T extends @Nullable Object> CompletableFuture<Outcome<T>> start(
            OperationDefinition<T> operation, BoundCall call, CallExecutor executor, LeasedRun.Body<T> body) {
        LeasedRun<T> run = new LeasedCall<>(operation, call, executor, body).run;
        return run.start(() -> run.claim(call));
    }

    /** Makes a call on the calling thread. */
    public static <T extends @Nullable Object> Outcome<T> await(
            OperationDefinition<T> operation, BoundCall call, LeasedRun.Body<T> body) {
        CallingThread thread = new CallingThread(operation.engine().scheduler());
        return thread.runUntil(start(operation, call, thread, body));
    }

    private void lostRace(Optional<DecodedRecord> found) {
        races++;
        decide(found);
    }

    private void decide(Optional<DecodedRecord> found) {
        if (found.isEmpty()) {
            race(() -> run.claim(call));
            return;
        }
        DecodedRecord record = found.get();
        Effect<?> effect = operation.effectOf(record);
        Request comparable = call.comparableTo(record);
        Next next = StateMachine.next(record, comparable, effect.policy());
        if (next == Next.CLAIM) {
            race(() -> run.claimFreed(record, call, comparable));
        } else if (next == Next.TAKE_OVER) {
            race(() -> run.takeOver(record));
        } else if (next == Next.ASK && !askedResolver) {
            askResolver(record, effect);
        } else if ((next == Next.WAIT_FOR_OWNER || next == Next.WAIT_FOR_RESOLVER) && mayWait()) {
            waitAndRead();
        } else {
            run.finish(Lookups.outcome(operation, record, next));
        }
    }

    private void race(Runnable tryToWin) {
        if (races < MAX_RACES) {
            tryToWin.run();
        } else if (mayWait()) {
            waitAndRead();
        } else {
            run.refuse(Errors.inProgress(call.subject()));
        }
    }

    private void askResolver(DecodedRecord record, Effect<?> effect) {
        if (executor.hasGivenUp()) {
            run.giveUp();
            return;
        }
        askedResolver = true;
        run.then(
                new ResolverCall<>(operation, effect, record, "retry").start(executor.forResolver()), stored -> read());
    }

    private boolean mayWait() {
        return polling.hasTimeLeft() && !operation.engine().inFlight().isClosing();
    }

    private void waitAndRead() {
        if (executor.hasGivenUp()) {
            run.giveUp();
            return;
        }
        races = 0;
        operation.engine().scheduler().after(polling.nextPause(), this::read);
    }

    private void read() {
        run.then(operation.store().read(call.id()), this::decide);
    }
}
