package dev.semel;

import dev.semel.internal.Hold;
import dev.semel.internal.Journal;
import dev.semel.internal.PrintedId;
import dev.semel.internal.Stages;
import dev.semel.internal.StateMachine;
import dev.semel.internal.Text;
import dev.semel.internal.Transition;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One attempt at a stepped operation: which steps are behind it, and whether it may go on. Used by one thread. */
final class SteppedAttempt<T extends @Nullable Object> {
    private final Definition<T> operation;
    private final Map<String, Step<?>> declared;
    private final Hold hold;
    private final String subject;
    private final Thread thread = Thread.currentThread();
    private final Set<String> passed = new HashSet<>();
    private Map<String, byte[]> finishedBefore = Map.of();
    private int journalBytes;
    private boolean mayStartStep;

    /** The outside step that may have had its effect and has not ended, or empty. */
    private String pending;

    /** What ended this attempt early, whether or not the work let it through. */
    private @Nullable Throwable fault;

    SteppedAttempt(Definition<T> operation, Map<String, Step<?>> declared, Hold hold) {
        this.operation = operation;
        this.declared = declared;
        this.hold = hold;
        this.subject = operation.subject(PrintedId.keyOf(hold.id()));
        this.pending = hold.contents().progress().step();
    }

    /** Runs the whole work, and ends the hold. */
    CompletableFuture<Outcome<T>> run(SteppedWork<T, ?> work) {
        Outcome<T> outcome = outcomeOf(() -> {
            finishedBefore = Journal.read(hold.contents().payload()).endings();
            journalBytes = finishedBefore.values().stream()
                    .mapToInt(ending -> ending.length)
                    .sum();
            mayStartStep = true;
            return work.run(new Steps(this));
        });
        mayStartStep = false;
        Finish<T> finish = new Finish<>(operation, hold);
        Throwable thrown = thrownIn(outcome);
        if (!pending.isEmpty()) {
            Throwable cause =
                    Objects.requireNonNullElse(fault, Objects.requireNonNullElseGet(thrown, this::skippedPending));
            return finish.doubt(Objects.requireNonNullElse(thrown, cause), cause);
        }
        if (fault != null) {
            return finish.release(Objects.requireNonNullElse(thrown, fault));
        }
        return outcome instanceof Outcome.Failed<T> failed ? finish.release(failed.cause()) : finish.complete(outcome);
    }

    <R extends @Nullable Object> Outcome<R> run(Step.Database<R> step, TransactionalWork<R, ?> work) {
        return once(step, results -> {
            DatabaseStep<R> transaction = new DatabaseStep<>(operation, hold, step.name(), subject, results);
            Outcome<R> outcome = transaction.run(work);
            journalBytes += transaction.recordedBytes();
            return outcome instanceof Outcome.Rejected ? record(step, results, outcome) : outcome;
        });
    }

    <R extends @Nullable Object> Outcome<R> run(Step.Outside<R> step, Work<R, ?> work) {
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
    private <R extends @Nullable Object> Outcome<R> once(Step<R> step, Function<Results<R>, Outcome<R>> run) {
        check(step);
        Results<R> results = operation.results().of(step.codec());
        byte[] finished = finishedBefore.get(step.name());
        if (finished == null && !pending.isEmpty() && !pending.equals(step.name())) {
            throw skippedPending();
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
        } else if (!(outcome instanceof Outcome.Failed<R> failed) || failed.inDoubt()) {
            fault = thrownIn(outcome);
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
            throw new IllegalStateException(name + " was not run, because this attempt has already failed", fault);
        }
        if (passed.contains(step.name())) {
            throw new IllegalStateException(name + " was run twice in one call. Give each effect a step of its own");
        }
    }

    /** Stores that an outside step is about to run. Unless the store confirms that, it must not. */
    private @Nullable RefusedException announce(Step<?> step) {
        List<Transition> begin = List.of(StateMachine.beginStep(step.name(), operation.lease()));
        try {
            boolean held = Blocking.await(Stages.within(operation.node().timeout(), () -> hold.write(begin)));
            return held ? null : new InProgressException(subject);
        } catch (StoreUnavailableException e) {
            return e;
        }
    }

    /** Records how a step ended. If the store is failing the write goes on in the background, ahead of any other. */
    private <R extends @Nullable Object> Outcome<R> record(Step<R> step, Results<R> results, Outcome<R> outcome) {
        List<byte[]> endings = results.choices(outcome, subject + ", up to step " + Text.quote(step.name()) + ",");
        CompletableFuture<Boolean> stored = hold.write(endings.stream()
                .map(ending -> StateMachine.finishStep(step.name(), ending, operation.lease()))
                .toList());
        pending = "";
        journalBytes += endings.get(0).length;
        CompletableFuture<Boolean> held = stored.thenApply(applied -> {
            if (!applied && step instanceof Step.Outside) {
                operation.events().conflict(hold);
            }
            return applied;
        });
        boolean goesOn = Stages.within(operation.patience(), () -> held)
                .exceptionally(failure -> true)
                .join();
        return goesOn ? outcome : new Outcome.Refused<>(new InProgressException(subject));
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
        if (outcome instanceof Outcome.Refused<?> refused) {
            return refused.exception();
        }
        return outcome instanceof Outcome.Failed<?> failed ? failed.cause() : null;
    }

    private IllegalStateException skippedPending() {
        return new IllegalStateException("The call with " + subject + " is in doubt at step " + Text.quote(pending)
                + ", and this attempt did not come to that step. The work must take the same path on every attempt");
    }
}
