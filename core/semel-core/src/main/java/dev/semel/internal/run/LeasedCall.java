package dev.semel.internal.run;

import dev.semel.Call;
import dev.semel.InProgressException;
import dev.semel.Outcome;
import dev.semel.OverloadedException;
import dev.semel.RefusedException;
import dev.semel.State;
import dev.semel.StoreUnavailableException;
import dev.semel.internal.BackOff;
import dev.semel.internal.Threads;
import dev.semel.internal.call.BoundCall;
import dev.semel.internal.call.Effect;
import dev.semel.internal.call.Lookups;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.doubt.ResolverCall;
import dev.semel.internal.lease.ClaimAttempt;
import dev.semel.internal.lease.HolderRole;
import dev.semel.internal.lease.LeaseHolder;
import dev.semel.internal.record.Change;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.RecordData.Request;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.record.StateMachine.Next;
import dev.semel.internal.record.Tokens;
import dev.semel.internal.record.Transition;
import dev.semel.internal.runtime.Stages;
import dev.semel.internal.runtime.StoreClient;
import dev.semel.store.RecordId;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * One call under the leased guarantee, from its claim until it either has an answer or holds the record and runs the
 * work. Its methods run one at a time, on the carrier.
 */
public final class LeasedCall<T extends @Nullable Object> {
    /** How often a call may lose a race and decide again, without waiting, before it hears "in progress". */
    private static final int MOST_RACES = 8;

    private static final String NEVER_STARTED = "a retry took it over but never started";

    /** Runs the work of a call that holds its record, and ends the hold. The stage never fails. */
    @FunctionalInterface
    public interface Run<T extends @Nullable Object> {
        CompletableFuture<Outcome<T>> start(LeaseHolder hold, boolean rerun);
    }

    private final OperationDefinition<T> operation;
    private final StoreClient node;
    private final BoundCall call;
    private final RecordId id;
    private final CallExecutor carrier;
    private final Run<T> run;
    private final CompletableFuture<Outcome<T>> outcome = new CompletableFuture<>();
    private final BackOff pauses = BackOff.forWaiting();
    private final long waitUntil;
    private int races;
    private boolean asked;

    private LeasedCall(OperationDefinition<T> operation, Call call, CallExecutor carrier, Run<T> run) {
        this.operation = operation;
        this.node = operation.node();
        this.call = BoundCall.of(operation, call);
        this.id = this.call.id();
        this.carrier = carrier;
        this.run = run;
        this.waitUntil = Threads.nanoTime() + operation.longestWait().toNanos();
    }

    /** Makes a call. The stage ends on the carrier, unless the call is refused at once. */
    public static <T extends @Nullable Object> CompletableFuture<Outcome<T>> start(
            OperationDefinition<T> operation, Call call, CallExecutor carrier, Run<T> run) {
        return new LeasedCall<>(operation, call, carrier, run).start();
    }

    /** Makes a call on the calling thread. */
    public static <T extends @Nullable Object> Outcome<T> await(
            OperationDefinition<T> operation, Call call, Run<T> run) {
        CallExecutor.CallingThread thread = new CallExecutor.CallingThread();
        return thread.carry(start(operation, call, thread, run));
    }

    private CompletableFuture<Outcome<T>> start() {
        if (!node.tryEnter()) {
            answer(new Outcome.Refused<>(new OverloadedException(node.maxInFlight() + " calls are in flight")));
        } else if (node.isClosing()) {
            refuse(StoreUnavailableException.closed());
        } else {
            claim();
        }
        return outcome;
    }

    private void claim() {
        Transition undo = StateMachine.release(NEVER_STARTED);
        ClaimAttempt bid = bid(owner -> StateMachine.claim(call.request(), owner, operation.lease()), undo);
        then(bid.claim(), result -> afterBid(result, false, undo));
    }

    private void claimFreed(DecodedRecord freed, Request comparable) {
        Transition undo = StateMachine.release(NEVER_STARTED);
        ClaimAttempt bid = bid(
                owner -> StateMachine.claimFreed(freed, call.request(), comparable, owner, operation.lease()), undo);
        then(bid.replace(freed), result -> afterBid(result, false, undo));
    }

    private void takeOver(DecodedRecord found) {
        Transition undo = StateMachine.stop(NEVER_STARTED);
        ClaimAttempt bid = bid(owner -> StateMachine.takeOver(found, owner, operation.lease()), undo);
        boolean rerun = StateMachine.stateOf(found) == State.IN_DOUBT;
        then(bid.replace(found), result -> afterBid(result, rerun, undo));
    }

    /** A bid to own the record under a new token. */
    private ClaimAttempt bid(LongFunction<Change.Put> change, Transition undo) {
        long owner = Tokens.next();
        return new ClaimAttempt(node, id, HolderRole.owner(owner, operation.lease()), change.apply(owner), undo);
    }

    private void afterBid(ClaimAttempt.Result result, boolean rerun, Transition undo) {
        if (result instanceof ClaimAttempt.Lost lost) {
            races++;
            decide(lost.found());
            return;
        }
        LeaseHolder hold = ((ClaimAttempt.Won) result).hold();
        if (hold.isFresh()) {
            begin(hold, rerun, undo);
            return;
        }
        // The answer, or the carrier, was so slow that the lease may have run out. Work starts only under a live one.
        Stages.within(node.timeout(), hold::renew)
                .whenCompleteAsync(
                        (held, failure) -> {
                            if (failure == null && held) {
                                begin(hold, rerun, undo);
                            } else {
                                hold.end(List.of(undo));
                                refuse(failure == null ? inProgress() : StoreUnavailableException.of(failure));
                            }
                        },
                        carrier);
    }

    private void begin(LeaseHolder hold, boolean rerun, Transition undo) {
        if (carrier.hasGivenUp()) {
            then(Stages.within(node.timeout(), () -> hold.end(List.of(undo))), undone -> giveUp());
        } else {
            then(run.start(hold, rerun), this::finish);
        }
    }

    private void decide(Optional<DecodedRecord> found) {
        if (found.isEmpty()) {
            unlessOutraced(this::claim);
            return;
        }
        DecodedRecord entry = found.get();
        Effect<?> effect = operation.effectOf(entry);
        Request comparable = call.comparableTo(entry);
        Next next = StateMachine.next(entry, comparable, effect.doubt().policy());
        if (next == Next.CLAIM) {
            unlessOutraced(() -> claimFreed(entry, comparable));
        } else if (next == Next.TAKE_OVER) {
            unlessOutraced(() -> takeOver(entry));
        } else if (next == Next.ASK && !asked) {
            ask(entry, effect);
        } else if ((next == Next.WAIT_FOR_OWNER || next == Next.WAIT_FOR_ASKER) && mayWait()) {
            waitAndLook();
        } else {
            finish(Lookups.outcome(operation, entry, next));
        }
    }

    private void ask(DecodedRecord entry, Effect<?> effect) {
        if (carrier.hasGivenUp()) {
            giveUp();
            return;
        }
        asked = true;
        then(new ResolverCall<>(operation, effect, entry, "retry").put(carrier.forResolver()), answered -> look());
    }

    private void unlessOutraced(Runnable bid) {
        if (races < MOST_RACES) {
            bid.run();
        } else if (mayWait()) {
            waitAndLook();
        } else {
            refuse(inProgress());
        }
    }

    private boolean mayWait() {
        return waitUntil - Threads.nanoTime() > 0 && !node.isClosing();
    }

    private void waitAndLook() {
        if (carrier.hasGivenUp()) {
            giveUp();
            return;
        }
        races = 0;
        Threads.after(pauses.nextBefore(waitUntil), this::look);
    }

    private void look() {
        then(node.read(id), this::decide);
    }

    /** Goes on with the store's answer on the carrier. No store, no work. */
    private <V> void then(CompletableFuture<V> stage, Consumer<V> next) {
        stage.whenCompleteAsync(
                (value, failure) -> {
                    try {
                        if (failure == null) {
                            next.accept(value);
                        } else {
                            refuse(StoreUnavailableException.of(failure));
                        }
                    } catch (StoreUnavailableException laterScheme) {
                        refuse(laterScheme);
                    } catch (Throwable unexpected) {
                        abort(unexpected);
                    }
                },
                carrier);
    }

    private void giveUp() {
        if (carrier instanceof CallExecutor.CallingThread) {
            abort(new CancellationException(
                    "The thread was interrupted, so the call with " + call.subject() + " ran nothing"));
        } else {
            refuse(new OverloadedException("The call's executor rejected a task, or did not start it in time"));
        }
    }

    private InProgressException inProgress() {
        return new InProgressException(call.subject());
    }

    private void refuse(RefusedException refusal) {
        finish(new Outcome.Refused<>(refusal));
    }

    private void finish(Outcome<T> ending) {
        node.leave();
        answer(ending);
    }

    private void answer(Outcome<T> ending) {
        if (carrier == AsyncCallExecutor.INLINE && operation.events().mayBlock()) {
            Threads.WORKERS.execute(() -> announce(ending));
        } else {
            announce(ending);
        }
    }

    private void announce(Outcome<T> ending) {
        try {
            operation.events().called(operation.name(), ending);
        } finally {
            outcome.complete(ending);
        }
    }

    private void abort(Throwable cause) {
        if (!outcome.isDone()) {
            node.leave();
            outcome.completeExceptionally(cause);
        }
    }
}
