package dev.semel;

import dev.semel.internal.Checks;
import dev.semel.internal.ClassLoaderState;
import dev.semel.internal.Text;
import dev.semel.internal.call.InheritedCaller;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.call.Outcomes;
import dev.semel.internal.codec.OutcomeCodec;
import dev.semel.internal.doubt.ManualChange;
import dev.semel.internal.durable.DurableCall;
import dev.semel.internal.durable.DurableDefinition;
import dev.semel.internal.durable.StepCallback;
import dev.semel.internal.record.RecordKind;
import dev.semel.internal.record.RetryPolicy;
import dev.semel.internal.step.DeclaredSteps;
import dev.semel.internal.sweep.BackgroundTasks;
import dev.semel.internal.transaction.TransactionalCall;
import dev.semel.store.Page;
import dev.semel.store.RecordId;
import dev.semel.store.Transactions;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An operation made of {@link Step}s that stores its input, so that any node which defines it finishes it, even if its
 * caller never comes back. Once it is accepted it ends with a result, or with a rejection after its {@linkplain
 * Steps#onUndo(Step.Database, TransactionalWork) undos} have run, or it is parked for an operator.
 *
 * <p>A call without a {@linkplain Call#payload payload} is bound to its encoded input, so the same key with another input
 * is refused. Immutable and thread-safe.
 *
 * @param <I> the type of the input
 */
public final class DurableOperation<I extends @Nullable Object, T extends @Nullable Object> {
    private final DurableDefinition<I, T> definition;
    private final OperationDefinition<T> operation;
    private final BackgroundTasks background;

    private DurableOperation(DurableDefinition<I, T> definition, BackgroundTasks background) {
        this.definition = definition;
        this.operation = definition.operation();
        this.background = background;
    }

    /**
     * Accepts the work, runs its first attempt on this thread, and waits for its end. It never throws what an attempt
     * failed with, because the work goes on. It throws a rejection as it is, even a checked one; see {@link #tryRun}.
     *
     * @throws WorkContinuesException if the work has not ended within {@linkplain Builder#waitFor the wait}, or is parked
     * @throws InDoubtException if the store did not confirm the call, which may have been accepted
     * @throws RefusedException for any other reason that there is no result
     * @throws IllegalArgumentException if the input is too large or cannot be encoded; nothing ran
     */
    public T run(Call call, I input) {
        return Outcomes.valueOf(tryRun(call, input));
    }

    /** Does the same as {@link #run}, and returns the outcome as a value. It is never {@link Outcome.Failed}. */
    public Outcome<T> tryRun(Call call, I input) {
        return callOf(call, input).run();
    }

    /**
     * Accepts the work and returns once it is stored. A repeated call changes nothing.
     *
     * @return what has become of the call so far
     * @throws InDoubtException if the store did not confirm the call, which may have been accepted
     * @throws RefusedException if the key is cancelled or bound to another request, or the store refused the call
     * @throws IllegalArgumentException if the input is too large or cannot be encoded
     */
    public Status<T> submit(Call call, I input) {
        return new Status<>(operation, Optional.of(callOf(call, input).submit()));
    }

    /**
     * Does the same as {@link #submit(Call, Object)} inside the transaction that is open on a connection to the store's
     * database. The work starts only if that transaction commits.
     *
     * @throws InProgressException if another open transaction has submitted or cancelled this key
     * @throws IllegalArgumentException also if the connection is in auto-commit mode
     * @throws IllegalStateException if the store is not a SQL database
     */
    public Status<T> submit(Connection connection, Call call, I input) {
        Transactions transactions = operation.engine().transactions("Work that is submitted inside a transaction");
        return new Status<>(
                operation,
                Optional.of(callOf(call, input).submit(TransactionalCall.joined(operation, transactions, connection))));
    }

    /** Returns what has become of a call, as {@link Operation#status} does. */
    public Status<T> status(Call call) {
        return Status.of(operation, call);
    }

    /** Cancels a key, as {@link Operation#cancel} does. Work that has been accepted is not cancelled, and goes on. */
    public Status<T> cancel(Call call) {
        return Status.afterCancelling(operation, call);
    }

    /**
     * Stores what the downstream system has reported about an outside step, for example by a webhook. The step may be in
     * doubt, still running, or waiting for another attempt; it then does not run again, and the work goes on from it.
     * "It did not happen" counts only for a step that is in doubt, and only after its settle delay.
     *
     * @param call names the record by its key, caller and tenant. Its payload and credential are not compared, so
     *     authenticate the callback first.
     * @return false, with nothing changed, if the step or the whole call has an outcome already
     * @throws NotInDoubtException if there is no such call, or for "it did not happen" while the step runs
     * @throws TooEarlyException for "it did not happen", while the request may still take effect
     * @throws StoreUnavailableException if the store fails; it is safe to repeat the call
     */
    public <R extends @Nullable Object> boolean settle(Call call, Step.Outside<R> step, Resolution<R> resolution) {
        if (!step.equals(definition.steps().get(step.name()))) {
            throw new IllegalArgumentException("Step " + Text.quote(step.name())
                    + " is not one of the objects given to steps(...) on the operation");
        }
        RecordId id = call.bindTo(operation).id();
        boolean settled = new StepCallback<>(
                        operation, id, step.name(), operation.codec().forStep(step.codec()))
                .settle(resolution);
        operation.store().read(id).thenAccept(found -> found.ifPresent(background::offer));
        return settled;
    }

    /** Returns one page of this operation's records that have a step in doubt. Paged as {@link Records#list} is. */
    public Page<RecordInfo> inDoubt(@Nullable String cursor, int limit) {
        return new Records(operation.engine()).list(State.IN_DOUBT, operation::owns, cursor, limit);
    }

    /** Manually resolves a step that is in doubt, as {@link Operation#resolve} does. The work then goes on by itself. */
    public <R extends @Nullable Object> void resolve(
            String id, Step.Outside<R> step, Resolution<R> resolution, String source) {
        new ManualChange(operation.engine(), id, source)
                .resolve(operation, step.name(), operation.codec().forStep(step.codec()), resolution);
    }

    private DurableCall<I, T> callOf(Call call, I input) {
        return new DurableCall<>(
                definition, background::offer, call.data(operation.engine().context()), input);
    }

    /** Defines a {@link DurableOperation}. Get one from {@link Semel#durable}. Its default {@link #waitFor wait} is 10 seconds. */
    public static final class Builder<I extends @Nullable Object, T extends @Nullable Object>
            extends LeasedOperationBuilder<T, Builder<I, T>> {
        private static final int MEBIBYTE = 1 << 20;

        private final Codec<I> inputCodec;
        private final DeclaredSteps steps = new DeclaredSteps();

        /** Each is restored around those before it. */
        private final List<ThreadState> threadStates = new ArrayList<>();

        private RetryPolicy retry = new RetryPolicy(20, Duration.ofSeconds(1), Duration.ofMinutes(10));
        private int maxInputBytes = MEBIBYTE;

        Builder(Semel semel, String name, Codec<I> inputCodec, Codec<T> resultCodec) {
            super(semel, name, resultCodec);
            this.inputCodec = Objects.requireNonNull(inputCodec, "inputCodec");
            semel.callContext()
                    .ifPresent(context -> threadStates.addAll(List.of(new InheritedCaller(context), context)));
            waitFor(Duration.ofSeconds(10));
        }

        /** Declares the steps that the body may run or register as undos, up to 100. See {@link SteppedOperation.Builder#steps}. */
        public Builder<I, T> steps(Step<?>... declared) {
            steps.add(declared);
            return this;
        }

        /** Sets the size of the largest encoded input that is accepted. The default is 1 MiB, and the maximum is 16 MiB. */
        public Builder<I, T> maxInputBytes(int bytes) {
            this.maxInputBytes = Checks.within("maxInputBytes", bytes, 0, 16 * MEBIBYTE);
            return this;
        }

        /** Sets how many attempts in a row may finish no step before the record is parked. The default is 20. */
        public Builder<I, T> maxAttempts(int attempts) {
            retry = new RetryPolicy(
                    Checks.within("maxAttempts", attempts, 1, 1_000_000), retry.firstPause(), retry.maxPause());
            return this;
        }

        /**
         * Sets the pause after a failed attempt. It doubles from {@code first} to {@code max}, and is shortened by up to
         * half at random. The defaults are 1 second and 10 minutes.
         */
        public Builder<I, T> backOff(Duration first, Duration max) {
            Checks.within("first pause", first, Duration.ofMillis(1), Duration.ofDays(1));
            retry = new RetryPolicy(
                    retry.maxAttempts(), first, Checks.within("longest pause", max, first, Duration.ofDays(1)));
            return this;
        }

        /** Adds a state to save from the first caller's thread, and to restore around every attempt, also the first. */
        public Builder<I, T> carry(ThreadState state) {
            threadStates.add(Objects.requireNonNull(state, "state"));
            return this;
        }

        /**
         * Returns the operation. From now on this node also finishes the operation's unfinished records, so build it
         * once, when all that the body needs is ready. The body runs with this thread's context class loader.
         *
         * @throws IllegalStateException if it has a database step and the store is not a SQL database or has a pool of
         *     one connection, or this Semel has another operation under the name
         */
        public DurableOperation<I, T> build(DurableWork<I, T> work) {
            Objects.requireNonNull(work, "work");
            OutcomeCodec<T> codec = outcomeCodec(null);
            steps.checkCanRun(semel.engine());
            ThreadState classLoader =
                    new ClassLoaderState(Thread.currentThread().getContextClassLoader());
            DurableDefinition<I, T> definition = new DurableDefinition<>(
                    define(
                            RecordKind.DURABLE,
                            codec,
                            leaseSettings(steps.effects(semel.engine(), step -> step.effect(codec)))),
                    steps.byName(),
                    inputCodec,
                    maxInputBytes,
                    retry,
                    Stream.concat(threadStates.stream(), Stream.of(classLoader)).toList(),
                    (input, run) -> work.run(input, new Steps(run.steps(), run.caller(), run.undos())));
            return new DurableOperation<>(definition, semel.register(definition));
        }
    }
}
