package dev.semel.internal.step;

import dev.semel.Codec;
import dev.semel.Outcome;
import dev.semel.RefusedException;
import dev.semel.Step;
import dev.semel.TransactionalWork;
import dev.semel.internal.Text;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.call.Outcomes;
import dev.semel.internal.codec.OutcomeCodec;
import dev.semel.internal.lease.LeaseHolder;
import dev.semel.internal.record.Journal;
import dev.semel.internal.run.RunEnd;
import dev.semel.internal.run.RunningAttempt;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One attempt at a stepped operation: runs or replays each step that the work comes to. Used by one thread. */
public final class SteppedRun<T extends @Nullable Object> {
    private final OperationDefinition<T> operation;
    private final LeaseHolder holder;
    private final StepPath path;
    private final StepRecorder recorder;
    private final Thread thread = Thread.currentThread();
    private boolean mayStartStep;

    /** What ended this attempt early, even if the work caught the exception. */
    private Outcome.@Nullable Failed<T> fatal;

    public SteppedRun(OperationDefinition<T> operation, Map<String, Step<?>> declared, LeaseHolder holder) {
        this.operation = operation;
        this.holder = holder;
        this.path = new StepPath(declared, holder.data().progress(), operation.subject(holder.id()));
        this.recorder = new StepRecorder(operation, holder);
    }

    /** Runs the whole work, and ends the lease. */
    public CompletableFuture<Outcome<T>> run(Callable<T> work) {
        Outcome<T> outcome = operation.codec().outcomeOf(() -> {
            recorder.count(path.resumeFrom(Journal.read(holder.data().payload())));
            mayStartStep = true;
            return operation.engine().callAs(holder.data().request().tenant(), work);
        });
        mayStartStep = false;
        RunEnd<T> end = new RunEnd<>(operation, holder);
        Optional<Throwable> thrown = Outcomes.thrownIn(outcome);
        Optional<String> pending = path.pending();
        if (fatal != null) {
            Throwable seen = thrown.orElse(fatal.cause());
            return pending.isEmpty()
                    ? end.release(new Outcome.Failed<>(seen, fatal.inDoubt()))
                    : end.doubt(seen, fatal.cause());
        }
        if (pending.isPresent()) {
            Throwable seen = thrown.orElseGet(() -> path.leftPathAt(pending.get()));
            return end.doubt(seen, seen);
        }
        if (outcome instanceof Outcome.Failed<T> failed) {
            return end.release(failed);
        }
        return path.skipped()
                .map(step -> end.release(new Outcome.Failed<>(path.leftPathAt(step), false)))
                .orElseGet(() -> end.complete(outcome));
    }

    public <R extends @Nullable Object> Outcome<R> runInDatabase(
            Step<R> step, Codec<R> resultCodec, TransactionalWork<R, ?> work) {
        return replayOrRun(step, resultCodec, codec -> {
            Outcome<R> outcome = new DatabaseStep<>(operation, holder, step.name(), codec, recorder).run(work);
            return outcome instanceof Outcome.Rejected ? recorder.finish(step, codec, outcome) : outcome;
        });
    }

    public <R extends @Nullable Object> Outcome<R> runOutside(
            Step<R> step, Codec<R> resultCodec, RunningAttempt.Task<R> work) {
        return replayOrRun(step, resultCodec, codec -> {
            RunningAttempt attempt = new RunningAttempt(
                    operation, holder, step.name(), path.pending().isPresent());
            RefusedException refusal = recorder.begin(step);
            if (refusal != null) {
                return new Outcome.Refused<>(refusal);
            }
            path.setPending(step.name());
            Outcome<R> outcome = codec.outcomeOf(() -> work.run(attempt));
            attempt.end();
            if (!(outcome instanceof Outcome.Failed<R> failed)) {
                outcome = recorder.finish(step, codec, outcome);
            } else if (attempt.hadNoEffect(failed.cause())) {
                recorder.cancel();
            } else {
                return new Outcome.Failed<>(failed.cause(), true);
            }
            path.setPending(null);
            return outcome;
        });
    }

    private <R extends @Nullable Object> Outcome<R> replayOrRun(
            Step<R> step, Codec<R> resultCodec, Function<OutcomeCodec<R>, Outcome<R>> run) {
        checkMayStart(step);
        byte[] finished = path.enter(step);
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
            path.failedWithoutRecord(step);
        }
        return outcome;
    }

    private void checkMayStart(Step<?> step) {
        if (!Thread.currentThread().equals(thread) || !mayStartStep) {
            throw new IllegalStateException(
                    "Step " + Text.quote(step.name()) + " must be run by the work itself: not from"
                            + " another thread, from inside a step, or after the work has ended");
        }
        if (fatal != null) {
            throw new IllegalStateException(
                    "Step " + Text.quote(step.name()) + " was not run, because this attempt has already failed",
                    fatal.cause());
        }
    }
}
