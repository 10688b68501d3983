package dev.semel.internal.step;

import dev.semel.Codec;
import dev.semel.Outcome;
import dev.semel.RefusedException;
import dev.semel.Step;
import dev.semel.StoreUnavailableException;
import dev.semel.TransactionalWork;
import dev.semel.internal.StepTransactionListener;
import dev.semel.internal.StepTransactionListener.Ending;
import dev.semel.internal.Text;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.call.Outcomes;
import dev.semel.internal.codec.OutcomeCodec;
import dev.semel.internal.lease.LeaseHolder;
import dev.semel.internal.record.Journal;
import dev.semel.internal.record.PrintedId;
import dev.semel.internal.record.RecordData;
import dev.semel.internal.run.RunEnd;
import dev.semel.internal.run.RunningAttempt;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One attempt at a stepped operation: runs or replays each step that the work comes to. Used by one thread. */
public final class SteppedRun<T extends @Nullable Object> {
    private final OperationDefinition<T> operation;
    private final LeaseHolder holder;
    private final Predicate<Step<?>> mustStopBefore;
    private final StepPath path;
    private final StepRecorder recorder;
    private final Thread thread = Thread.currentThread();
    private boolean mayStartStep;
    private boolean stopped;

    /** Whether the work went on from a step's result that the record did not take. */
    private boolean overruled;

    /** What ended this attempt early, even if the work caught the exception. */
    private Outcome.@Nullable Failed<T> fatal;

    /** Unwinds work that must not go on. It is an {@link Error}, so that {@code catch (Exception e)} lets it through. */
    private static final class WorkStopped extends Error {
        WorkStopped() {
            super("Semel has stopped this attempt before its next step. Do not catch this", null, false, false);
        }
    }

    /** @param mustStopBefore is asked about each step that has no outcome and is not in doubt */
    public SteppedRun(
            OperationDefinition<T> operation,
            Map<String, Step<?>> declared,
            LeaseHolder holder,
            Predicate<Step<?>> mustStopBefore) {
        this.operation = operation;
        this.holder = holder;
        this.mustStopBefore = mustStopBefore;
        this.path = new StepPath(declared, holder.data().progress(), operation.subject(holder.id()));
        this.recorder = new StepRecorder(operation, holder);
    }

    /** Runs the whole work of an operation that is not durable, and ends the lease. */
    public CompletableFuture<Outcome<T>> run(Callable<T> work) {
        Outcome<T> outcome = runWork(work);
        return operation.store().awaited(() -> end(outcome));
    }

    private CompletableFuture<Outcome<T>> end(Outcome<T> outcome) {
        RunEnd<T> end = new RunEnd<>(operation, holder);
        Optional<Throwable> thrown = Outcomes.thrownIn(outcome);
        if (fatal != null) {
            Throwable seen = thrown.orElse(fatal.cause());
            return path.hasPending()
                    ? end.doubt(seen, fatal.cause())
                    : end.release(new Outcome.Failed<>(seen, fatal.inDoubt()));
        }
        if (path.hasPending()) {
            Throwable seen = thrown.or(path::obstacleToCompletion).orElseThrow();
            return end.doubt(seen, seen);
        }
        if (outcome instanceof Outcome.Failed<T> failed) {
            return end.release(failed);
        }
        return path.obstacleToCompletion()
                .map(obstacle -> end.release(new Outcome.Failed<>(obstacle, false)))
                .orElseGet(() -> end.complete(outcome));
    }

    /**
     * Runs the work as the record's tenant, from the top, and returns what it returned or threw. For durable work call
     * {@link #confirmLastStep} next, unless the record {@linkplain #mayCompleteWithLastStep may complete at once}.
     */
    public Outcome<T> runWork(Callable<T> work) {
        return runMore(() -> {
            recorder.count(path.resumeFrom(Journal.of(holder.data())));
            return work.call();
        });
    }

    /** Runs more steps after the work has ended or been stopped, as its undos are run. */
    public Outcome<T> runMore(Callable<T> work) {
        stopped = false;
        path.setUnrecorded(null);
        mayStartStep = true;
        Outcome<T> outcome =
                operation.codec().outcomeOf(() -> operation.engine().callAs(tenant(), work));
        mayStartStep = false;
        return stopped ? new Outcome.Failed<>(new WorkStopped(), false) : outcome;
    }

    /** Returns whether the work has a result, and the end of its last step may share the write that stores it. */
    public boolean mayCompleteWithLastStep(Outcome<T> outcome) {
        // An end is held back only with no other step pending or missed, and no step runs before it is confirmed.
        return outcome instanceof Outcome.Completed
                && fatal == null
                && recorder.unconfirmedEnd().isPresent();
    }

    /** Returns the test of whether a record overrules the step that is still unconfirmed. Any thread may use it. */
    public Predicate<RecordData> overrulesLastStep() {
        Optional<StepEnd> last = recorder.unconfirmedEnd();
        return record -> last.flatMap(end -> end.overruledIn(record)).isPresent();
    }

    /** Waits until the last step's end is stored. Afterwards the attempt may have failed, or been overruled. */
    public void confirmLastStep() {
        try {
            overruled |= fatal == null && !recorder.confirm();
        } catch (StoreUnavailableException e) {
            fatal = new Outcome.Failed<>(e, false);
        }
    }

    public <R extends @Nullable Object> Outcome<R> runInDatabase(
            Step<R> step, Codec<R> resultCodec, TransactionalWork<R, ?> work, StepTransactionListener listener) {
        AtomicReference<@Nullable Ending> ending = new AtomicReference<>();
        Outcome<R> result = replayOrRun(step, resultCodec, codec -> {
            try {
                overruled |= !recorder.confirm();
            } catch (StoreUnavailableException e) {
                return new Outcome.Refused<>(e);
            }
            if (stopsBefore(step)) {
                return stop();
            }
            listener.beforeTransaction();
            ending.set(Ending.UNKNOWN);
            Outcome<R> outcome = new DatabaseStep<>(operation, holder, step.name(), codec, recorder).run(work);
            ending.set(DatabaseStep.endingOf(outcome));
            return outcome instanceof Outcome.Rejected ? recorder.finish(step, codec, outcome) : outcome;
        });
        Optional.ofNullable(ending.get()).ifPresent(listener::afterTransaction);
        return result;
    }

    public <R extends @Nullable Object> Outcome<R> runOutside(
            Step<R> step, Codec<R> resultCodec, RunningAttempt.Task<R> work) {
        return replayOrRun(step, resultCodec, codec -> {
            boolean rerun = path.isPending(step);
            RefusedException refusal = recorder.begin(step);
            if (refusal != null) {
                return new Outcome.Refused<>(refusal);
            }
            overruled |= !recorder.confirm();
            if (overruled) {
                return stop();
            }
            // That write has shown what a callback or an operator wrote since the last one.
            byte[] settled = recorder.storedOutcome(step);
            if (settled != null) {
                path.setPending(step, false);
                return codec.replay(settled, recorder.subject(step));
            }
            if (!recorder.hasBegun(step)) {
                return stop();
            }
            if (stopsBefore(step)) {
                recorder.cancel(step);
                return stop();
            }
            return runBegun(step, codec, new RunningAttempt(operation, holder, step.name(), rerun), work);
        });
    }

    /** Throws unless the work may name a step now. */
    public void checkMayStart(Step<?> step) {
        if (!Thread.currentThread().equals(thread) || !mayStartStep) {
            throw new IllegalStateException(
                    "Step " + Text.quote(step.name()) + " must be run by the work itself: not from"
                            + " another thread, from inside a step, or after the work has ended");
        }
        if (stopped) {
            throw new WorkStopped();
        }
        if (fatal != null) {
            throw new IllegalStateException(
                    "Step " + Text.quote(step.name()) + " was not run, because this attempt has already failed",
                    fatal.cause());
        }
    }

    public StepPath path() {
        return path;
    }

    public boolean wasStopped() {
        return stopped;
    }

    public boolean wasOverruled() {
        return overruled;
    }

    /** Returns what ended the attempt whether or not the work caught it: a step in doubt, or a failure of the store. */
    public Optional<Throwable> fatalFailure() {
        return Optional.ofNullable(fatal).map(Outcome.Failed::cause);
    }

    public String key() {
        return PrintedId.keyOf(holder.id());
    }

    public String tenant() {
        return holder.data().request().tenant();
    }

    private <R extends @Nullable Object> Outcome<R> runBegun(
            Step<R> step, OutcomeCodec<R> codec, RunningAttempt attempt, RunningAttempt.Task<R> work) {
        path.setPending(step, true);
        Outcome<R> outcome = codec.outcomeOf(() -> work.run(attempt));
        attempt.end();
        if (outcome instanceof Outcome.Completed<R> completed
                && recorder.mayFinishSoon(step)
                && path.hasNothingBehind(step)) {
            recorder.finishSoon(step, codec, completed);
        } else if (!(outcome instanceof Outcome.Failed<R> failed)) {
            outcome = recorder.finish(step, codec, outcome);
        } else if (attempt.hadNoEffect(failed.cause())) {
            recorder.cancel(step);
        } else {
            return new Outcome.Failed<>(failed.cause(), true);
        }
        path.setPending(step, false);
        return outcome;
    }

    private <R extends @Nullable Object> Outcome<R> replayOrRun(
            Step<R> step, Codec<R> resultCodec, Function<OutcomeCodec<R>, Outcome<R>> run) {
        checkMayStart(step);
        byte[] finished = path.outcomeOf(step);
        if (finished == null) {
            if (stopsBefore(step)) {
                throw new WorkStopped();
            }
            path.checkMayRun(step);
        }
        OutcomeCodec<R> codec = operation.codec().forStep(resultCodec);
        Outcome<R> outcome;
        mayStartStep = false;
        try {
            outcome = finished != null
                    ? codec.replay(finished, recorder.subject(step))
                    : run.apply(recorder.withinRoom(codec));
        } catch (RuntimeException | Error unexpected) {
            outcome = new Outcome.Failed<>(unexpected, true);
        }
        mayStartStep = true;
        if (outcome instanceof Outcome.Refused<R> refused) {
            fatal = new Outcome.Failed<>(refused.exception(), false);
        } else if (!(outcome instanceof Outcome.Failed<R> failed)) {
            path.passed(step);
        } else if (failed.inDoubt()) {
            fatal = new Outcome.Failed<>(failed.cause(), true);
        } else {
            path.setUnrecorded(step);
        }
        return outcome;
    }

    private boolean stopsBefore(Step<?> step) {
        stopped = overruled || (!path.isPending(step) && mustStopBefore.test(step));
        return stopped;
    }

    private <R extends @Nullable Object> Outcome<R> stop() {
        stopped = true;
        return new Outcome.Failed<>(new WorkStopped(), false);
    }
}
