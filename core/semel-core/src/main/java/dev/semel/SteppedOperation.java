package dev.semel;

import dev.semel.internal.call.BoundCall;
import dev.semel.internal.call.Effect;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.call.Outcomes;
import dev.semel.internal.codec.OutcomeCodec;
import dev.semel.internal.doubt.ManualChange;
import dev.semel.internal.record.RecordKind;
import dev.semel.internal.run.LeasedCall;
import dev.semel.internal.step.DeclaredSteps;
import dev.semel.internal.step.SteppedRun;
import dev.semel.store.Page;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A leased operation made of {@link Step}s. All its effects are inside steps. So after a crash or a failure, a retry
 * resumes at the first unfinished step, and only an interrupted outside step is in doubt.
 *
 * <p>Finished steps are kept in the operation's record, which does not expire until the operation completes. Only a
 * retry of the call resumes an operation. Immutable and thread-safe.
 */
public final class SteppedOperation<T extends @Nullable Object> {
    private final OperationDefinition<T> definition;
    private final Map<String, Step<?>> steps;

    private SteppedOperation(OperationDefinition<T> definition, Map<String, Step<?>> steps) {
        this.definition = definition;
        this.steps = steps;
    }

    /**
     * Runs or resumes the work on this thread, unless the call has completed. Returns and throws as
     * {@link Operation#run} does.
     */
    public <X extends Exception> T run(Call call, SteppedWork<T, X> work) throws X {
        return Outcomes.valueOf(await(call, work));
    }

    /**
     * Works like {@link #run}, but returns the outcome as a value. It throws only an {@link Error} or a cancellation.
     */
    public Outcome<T> tryRun(Call call, SteppedWork<T, ?> work) {
        return Outcomes.unlessError(await(call, work));
    }

    /** Returns the status of a call, as {@link Operation#status} does. */
    public Status<T> status(Call call) {
        return Status.of(definition, call);
    }

    /** Cancels a key, as {@link Operation#cancel} does. */
    public Status<T> cancel(Call call) {
        return Status.afterCancelling(definition, call);
    }

    /**
     * Returns one page of this operation's records that have a step in doubt. Paging works as in {@link Records#list}.
     */
    public Page<RecordInfo> inDoubt(@Nullable String cursor, int limit) {
        return new Records(definition.engine()).list(State.IN_DOUBT, definition::owns, cursor, limit);
    }

    /**
     * Manually resolves a step that is in doubt, as {@link Operation#resolve} does. The next retry continues from that
     * step.
     */
    public <R extends @Nullable Object> void resolve(
            String id, Step.Outside<R> step, Resolution<R> resolution, String source) {
        new ManualChange(definition.engine(), id, source)
                .resolve(definition, step.name(), definition.codec().forStep(step.codec()), resolution);
    }

    private Outcome<T> await(Call call, SteppedWork<T, ?> work) {
        Objects.requireNonNull(work, "work");
        BoundCall bound = call.bindTo(definition);
        return LeasedCall.await(definition, bound, (holder, rerun) -> {
            SteppedRun<T> run = new SteppedRun<>(definition, steps, holder, step -> false);
            return run.run(() -> work.run(new Steps(run, bound.call().caller(), null)));
        });
    }

    /** Defines a {@link SteppedOperation}. Get one from {@link Semel#stepped}. */
    public static final class Builder<T extends @Nullable Object> extends LeasedOperationBuilder<T, Builder<T>> {
        private final DeclaredSteps steps = new DeclaredSteps();

        Builder(Semel semel, String name, Codec<T> codec) {
            super(semel, name, codec);
        }

        /**
         * Declares the steps that the work may run, up to 100, so that the background sweep can resolve them without
         * running the work. Their results together must fit in {@link #maxResultBytes}. The operation's rejections and
         * harmless exceptions apply to each step.
         */
        public Builder<T> steps(Step<?>... declared) {
            steps.add(declared);
            return this;
        }

        /**
         * Builds the operation.
         *
         * @throws IllegalStateException if it has a database step and the store is not a SQL database, or this Semel
         *     has another kind of operation with the same name
         */
        public SteppedOperation<T> build() {
            OutcomeCodec<T> codec = outcomeCodec(null);
            Map<String, Effect<?>> effects = steps.effects(semel.engine(), step -> step.effect(codec));
            return new SteppedOperation<>(
                    semel.register(define(RecordKind.STEPPED, codec, leaseSettings(effects))), steps.byName());
        }
    }
}
