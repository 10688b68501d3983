package dev.semel.internal.step;

import dev.semel.Attempt;
import dev.semel.Blocking;
import dev.semel.InProgressException;
import dev.semel.Outcome;
import dev.semel.RefusedException;
import dev.semel.Step;
import dev.semel.SteppedWork;
import dev.semel.Steps;
import dev.semel.StoreUnavailableException;
import dev.semel.SupersededException;
import dev.semel.TransactionalWork;
import dev.semel.Work;
import dev.semel.internal.Text;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.codec.OutcomeCodec;
import dev.semel.internal.lease.LeaseHolder;
import dev.semel.internal.record.Journal;
import dev.semel.internal.record.PrintedId;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.record.Transition;
import dev.semel.internal.run.RunEnd;
import dev.semel.internal.runtime.Stages;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One attempt at a stepped operation: which steps are behind it, and whether it may go on. Used by one thread. */
public final class SteppedRun<T extends @Nullable Object> {
    private final OperationDefinition<T> operation;
    private final Map<String, Step<?>> declared;
    private final LeaseHolder hold;
    private final String subject;
    private final Thread thread = Thread.currentThread();
    private final Set<String> passed = new HashSet<>();
    private Map<String, byte[]> finishedBefore = Map.of();
    private int journalBytes;
    private boolean mayStartStep;

    /** The outside step that may have had its effect and has not ended, or empty. */
    private String pending;

    /** A step that failed without leaving a record, or empty. A resumed call would run it again. */
    private String unrecorded = "";

    /** What ended this attempt early, whether or not the work let it through. */
    private Outcome.@Nullable Failed<T> fault;

    public SteppedRun(OperationDefinition<T> operation, Map<String, Step<?>> declared, LeaseHolder hold) {
        this.operation = operation;
        this.declared = declared;
        this.hold = hold;
        this.subject = operation.subject(PrintedId.keyOf(hold.id()));
        this.pending = hold.contents().progress().step();
    }

    /** Runs the whole work, and ends the hold. */
    public CompletableFuture<Outcome<T>> run(SteppedWork<T, ?> work) {
        Outcome<T> outcome = outcomeOf(() -> {
            finishedBefore = Journal.read(hold.contents().payload()).endings();
            journalBytes = finishedBefore.values().stream()
                    .mapToInt(ending -> ending.length)
                    .sum();
            mayStartStep = true;
            return operation.semel().callAs(hold.contents().request().tenant(), () -> work.run(new Steps(this)));
        });
        mayStartStep = false;
        RunEnd<T> finish = new RunEnd<>(operation, hold);
        Throwable thrown = thrownIn(outcome);
        if (fault != null) {
            Throwable seen = Objects.requireNonNullElse(thrown, fault.cause());
            return pending.isEmpty()
                    ? finish.release(new Outcome.Failed<>(seen, fault.inDoubt()))
                    : finish.doubt(seen, fault.cause());
        }
        if (!pending.isEmpty()) {
            return finish.doubt(Objects.requireNonNullElseGet(thrown, () -> strayedFrom(pending)));
        }
        if (outcome instanceof Outcome.Failed<T> failed) {
            return finish.release(failed);
        }
        return skipped()
                .map(step -> finish.release(new Outcome.Failed<>(strayedFrom(step), false)))
                .orElseGet(() -> finish.complete(outcome));
    }

    public <R extends @Nullable Object> Outcome<R> run(Step.Database<R> step, TransactionalWork<R, ?> work) {
        return once(step, results -> {
            DatabaseStep<R> transaction = new DatabaseStep<>(operation, hold, step.name(), subject, results);
            Outcome<R> outcome = transaction.run(work);
            journalBytes += transaction.recordedBytes();
            return outcome instanceof Outcome.Rejected ? record(step, results, outcome) : outcome;
        });
    }

    public <R extends @Nullable Object> Outcome<R> run(Step.Outside<R> step, Work<R, ?> work) {
        return once(step, results -> {
            Attempt attempt = new Attempt(hold, step.name(), !pending.isEmpty(), operation.patience());
            RefusedException refusal = announce(step);
            if (refusal != null) {
                return new Outcome.Refused<>(refusal);
            }
            pending = step.name();
            Outcome<R> outcome = outcomeOf(() -> work.run(attempt));
            attempt.end();
            if (!(outcome instanceof Outcome.Failed<R> failed)) {
                return record(step, results, outcome);
            }
            if (!attempt.hadNoEffect(failed.cause(), operation)) {
                return new Outcome.Failed<>(failed.cause(), true);
            }
            pending = "";
            hold.write(List.of(StateMachine.cancelStep(operation.lease())));
            return outcome;
        });
    }

    /** Replays a finished step or runs an unfinished one, and notes anything that ends the attempt. */
    private <R extends @Nullable Object> Outcome<R> once(Step<R> step, Function<OutcomeCodec<R>, Outcome<R>> run) {
        check(step);
        OutcomeCodec<R> results = operation.results().of(step.codec());
        byte[] finished = finishedBefore.get(step.name());
        if (finished == null) {
            checkOnPath(step.name());
        }
        Outcome<R> outcome;
        mayStartStep = false;
        try {
            outcome = finished != null
                    ? results.replay(finished, subject + ", up to step " + Text.quote(step.name()) + ",")
                    : run.apply(results.within(results.maxBytes() - journalBytes));
        } catch (RuntimeException | Error unexpected) {
            outcome = new Outcome.Failed<>(unexpected, true);
        }
        mayStartStep = true;
        if (outcome instanceof Outcome.Completed || outcome instanceof Outcome.Rejected) {
            passed.add(step.name());
            unrecorded = "";
        } else if (outcome instanceof Outcome.Refused<R> refused) {
            fault = new Outcome.Failed<>(refused.exception(), false);
        } else if (outcome instanceof Outcome.Failed<R> failed && failed.inDoubt()) {
            fault = new Outcome.Failed<>(failed.cause(), true);
        } else {
            unrecorded = step.name();
        }
        return outcome;
    }

    private void check(Step<?> step) {
        String name = "Step " + Text.quote(step.name());
        if (!Thread.currentThread().equals(thread) || !mayStartStep) {
            throw new IllegalStateException(name + " must be run by the work itself: not from another thread, from"
                    + " inside a step, or after the work has ended");
        }
        if (!step.equals(declared.get(step.name()))) {
            throw new IllegalStateException(name + " is not one of the objects given to steps(...) on the operation");
        }
        if (fault != null) {
            throw new IllegalStateException(
                    name + " was not run, because this attempt has already failed", fault.cause());
        }
        if (passed.contains(step.name())) {
            throw new IllegalStateException(name + " was run twice in one call. Give each effect a step of its own");
        }
    }

    /** A new step may run only on a path that every later attempt will take too, or its effect could have a twin. */
    private void checkOnPath(String step) {
        if (!unrecorded.isEmpty() && !unrecorded.equals(step)) {
            throw new IllegalStateException(
                    "Step " + Text.quote(step) + " was not run, because step " + Text.quote(unrecorded)
                            + " failed without leaving a record, so a resumed call would try that one again. Run it again or"
                            + " let its exception through; to go on to other steps, declare the exception with rejects(...)");
        }
        Optional<String> missed =
                skipped().or(() -> Optional.of(pending).filter(name -> !name.isEmpty() && !name.equals(step)));
        if (missed.isPresent()) {
            throw strayedFrom(missed.get());
        }
    }

    /** A step that an earlier attempt finished, and this one has not come to. One that is no longer declared cannot be. */
    private Optional<String> skipped() {
        return finishedBefore.keySet().stream()
                .filter(step -> declared.containsKey(step) && !passed.contains(step))
                .findFirst();
    }

    /** Stores that an outside step is about to run. Unless the store confirms that, it must not. */
    private @Nullable RefusedException announce(Step<?> step) {
        List<Transition> begin = List.of(StateMachine.beginStep(step.name(), operation.lease()));
        try {
            boolean held = Blocking.await(Stages.within(operation.node().timeout(), () -> hold.write(begin)));
            if (held && !hold.isFresh()) {
                // The answer was so slow that the lease may have run out. A step starts only under a live one.
                held = Blocking.await(Stages.within(operation.node().timeout(), hold::renew));
            }
            return held ? null : new InProgressException(subject);
        } catch (StoreUnavailableException e) {
            return e;
        }
    }

    /** Records how a step ended. If the store is failing the write goes on in the background, ahead of any other. */
    private <R extends @Nullable Object> Outcome<R> record(Step<R> step, OutcomeCodec<R> results, Outcome<R> outcome) {
        List<byte[]> endings = results.choices(outcome, subject + ", up to step " + Text.quote(step.name()) + ",");
        CompletableFuture<Boolean> stored = hold.write(endings.stream()
                .map(ending -> StateMachine.finishStep(step.name(), ending, operation.lease()))
                .toList());
        pending = "";
        journalBytes += endings.get(0).length;
        boolean outside = step instanceof Step.Outside;
        CompletableFuture<Boolean> held = stored.thenCompose(applied -> applied || !outside
                ? CompletableFuture.completedFuture(applied)
                : new RunEnd<>(operation, hold).conflict().thenApply(reported -> false));
        if (Blocking.await(Stages.within(operation.patience(), () -> held).exceptionally(failure -> true))) {
            return outcome;
        }
        return outside
                ? new Outcome.Failed<>(new SupersededException(subject, "Step " + Text.quote(step.name())), true)
                : new Outcome.Refused<>(new InProgressException(subject));
    }

    private <R extends @Nullable Object> Outcome<R> outcomeOf(Callable<R> work) {
        try {
            return new Outcome.Completed<>(work.call(), false);
        } catch (Throwable thrown) {
            return operation.results().isRejection(thrown)
                    ? new Outcome.Rejected<>(thrown, false)
                    : new Outcome.Failed<>(thrown, false);
        }
    }

    private static @Nullable Throwable thrownIn(Outcome<?> outcome) {
        if (outcome instanceof Outcome.Rejected<?> rejected) {
            return rejected.rejection();
        }
        return outcome instanceof Outcome.Failed<?> failed ? failed.cause() : null;
    }

    private IllegalStateException strayedFrom(String step) {
        return new IllegalStateException("An earlier attempt at the call with " + subject + " came to step "
                + Text.quote(step) + ", and this one did not. The work must take the same path on every attempt");
    }
}
