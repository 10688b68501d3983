package dev.semel;

import dev.semel.internal.call.BoundCall;
import dev.semel.internal.call.Lookups;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.call.Outcomes;
import dev.semel.internal.codec.OutcomeCodec;
import dev.semel.internal.doubt.ManualChange;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.PrintedId;
import dev.semel.internal.record.RecordKind;
import dev.semel.internal.run.CallExecutor;
import dev.semel.internal.run.LeasedCall;
import dev.semel.internal.run.PlainRun;
import dev.semel.internal.runtime.Errors;
import dev.semel.store.Page;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An operation with the <em>leased</em> guarantee, for effects outside the store's database. Semel claims the key,
 * renews a lease while the work runs, and records how it ended:
 *
 * <table>
 *   <caption>The first row that fits wins. The first caller always sees its own exception.</caption>
 *   <tr><th>The work<th>A retry gets
 *   <tr><td>returns<td>the same result
 *   <tr><td>throws a declared {@linkplain OperationBuilder#rejects rejection}<td>the same rejection
 *   <tr><td>throws something {@linkplain LeasedOperationBuilder#harmless harmless}, or throws after
 *       {@link Attempt#nothingHappened()}<td>a fresh run
 *   <tr><td>throws anything else, or its process dies<td>what the {@link Doubt} policy says
 * </table>
 *
 * <p>A result is returned once its record is stored. If the store fails just then, the caller gets the result anyway
 * after twice the store timeout, and Semel keeps trying. Immutable and thread-safe.
 */
public final class Operation<T extends @Nullable Object> {
    private final OperationDefinition<T> definition;

    private Operation(OperationDefinition<T> definition) {
        this.definition = definition;
    }

    /**
     * Runs the work on this thread, unless the call has been made before.
     *
     * @return the result of the work, from this run or the record
     * @throws X what the work threw, or the rejection that it threw for an earlier call
     * @throws RefusedException if the work was not run and there is no result to give
     * @throws java.util.concurrent.CancellationException if the thread is interrupted before the work starts
     */
    public <X extends Exception> T run(Call call, Work<T, X> work) throws X {
        return Outcomes.valueOf(await(call, work));
    }

    /** The same as {@link #run}, with the ending as a value. Only an {@link Error} or a cancellation is thrown. */
    public Outcome<T> tryRun(Call call, Work<T, ?> work) {
        return Outcomes.unlessError(await(call, work));
    }

    /**
     * The same as {@link #runAsync(Call, AsyncWork, Executor)}, on 16 threads that every Semel shares. A resolver gets a
     * thread of its own.
     */
    public CompletionStage<Outcome<T>> runAsync(Call call, AsyncWork<T> work) {
        return runAsync(call, work, definition.engine().scheduler().workers());
    }

    /**
     * The same as {@link #tryRun}, without blocking. Cancelling the stage stops nothing: the work ends and is recorded.
     *
     * @param executor starts the work, runs codecs and resolvers, and completes the stage. If, before the work has
     *     started, it rejects a task or leaves one waiting for twice the store timeout, the call is refused as
     *     overloaded. A task that it would run on one of Semel's or the store's own threads is moved to a shared one.
     */
    public CompletionStage<Outcome<T>> runAsync(Call call, AsyncWork<T> work, Executor executor) {
        Objects.requireNonNull(work, "work");
        CallExecutor guarded = CallExecutor.of(executor, definition.store());
        return LeasedCall.start(
                definition,
                call.bindTo(definition),
                guarded,
                (holder, rerun) -> new PlainRun<>(definition, holder, rerun)
                        .start(attempt -> work.start(new Attempt(attempt)), guarded));
    }

    /**
     * What has become of a call. It runs nothing and asks no resolver. A call with another credential reads as absent.
     *
     * @throws KeyReusedException if the call has a payload, and the key is bound to another
     * @throws StoreUnavailableException if the store fails
     */
    public Status<T> status(Call call) {
        return Status.of(definition, call);
    }

    /** The same as {@link #status}, without blocking. */
    public CompletionStage<Status<T>> statusAsync(Call call) {
        return statusAsync(call, definition.engine().scheduler().workers());
    }

    /** The same as {@link #status}, without blocking. The codec runs on {@code executor}. */
    public CompletionStage<Status<T>> statusAsync(Call call, Executor executor) {
        CallExecutor guarded = CallExecutor.of(executor, definition.store());
        BoundCall bound = call.bindTo(definition);
        return definition
                .store()
                .read(bound.id())
                .handleAsync(
                        (found, failure) -> {
                            if (failure != null) {
                                throw Errors.storeUnavailable(failure);
                            }
                            return new Status<>(definition, Lookups.visibleTo(bound, found));
                        },
                        guarded);
    }

    /**
     * An executor for the asynchronous methods that saves a change of thread, by running code on whichever thread the
     * store answered on. Every call and renewal waits while that code runs, so it must never block or compute much.
     */
    public static Executor inline() {
        return CallExecutor.Inline.EXECUTOR;
    }

    /** One page of this operation's records in doubt, oldest first. Paged as {@link Records#list} is. */
    public Page<RecordInfo> inDoubt(@Nullable String cursor, int limit) {
        return new Records(definition.engine()).list(State.IN_DOUBT, definition::owns, cursor, limit);
    }

    /**
     * The status of the record with this {@link RecordInfo#id()}, for the people who run the store. No credential is
     * checked, so never answer a caller with it.
     *
     * @throws IllegalArgumentException if {@code id} is not a record's id, or the record is another operation's
     * @throws StoreUnavailableException if the store fails
     */
    public Status<T> inspect(String id) {
        Optional<DecodedRecord> found =
                new Records(definition.engine()).read(PrintedId.parse(id).record());
        found.ifPresent(definition::checkOwns);
        return new Status<>(definition, found);
    }

    /**
     * Manually resolves a record that is in doubt.
     *
     * @param id the record's {@link RecordInfo#id()}
     * @param source who or what decided, for the log
     * @throws NotInDoubtException if the attempt that {@code id} names is not in doubt
     * @throws TooEarlyException for "it did not happen", while the request may still take effect
     * @throws IllegalArgumentException if the record is another operation's, or the resolution cannot be stored
     * @throws StoreUnavailableException if the store fails; look at the record again before repeating
     */
    public void resolve(String id, Resolution<T> resolution, String source) {
        new ManualChange(definition.engine(), id, source).resolve(definition, "", definition.codec(), resolution);
    }

    /**
     * This operation with another doubt policy, for a resolver that needs something from the retry itself, such as its
     * credentials. It is cheap enough to make for each call, and the background sweep never uses it.
     */
    public Operation<T> whenInDoubt(Doubt<T> doubt) {
        return new Operation<>(
                definition.with(Objects.requireNonNull(doubt, "doubt").effect(definition.codec())));
    }

    private Outcome<T> await(Call call, Work<T, ?> work) {
        Objects.requireNonNull(work, "work");
        return LeasedCall.await(
                definition,
                call.bindTo(definition),
                (holder, rerun) ->
                        new PlainRun<>(definition, holder, rerun).run(attempt -> work.run(new Attempt(attempt))));
    }

    /** Defines an {@link Operation}. Get one from {@link Semel#operation}. */
    public static final class Builder<T extends @Nullable Object> extends LeasedOperationBuilder<T, Builder<T>> {
        private Doubt<T> doubt = Doubt.hold();
        private @Nullable UnaryOperator<T> standIn;

        Builder(Semel semel, String name, Codec<T> codec) {
            super(semel, name, codec);
        }

        /** What happens to a record in doubt. The default is {@link Doubt#hold()}. */
        public Builder<T> whenInDoubt(Doubt<T> doubt) {
            this.doubt = Objects.requireNonNull(doubt, "doubt");
            return this;
        }

        /**
         * Makes a small stand-in to store when a result does not fit. The first caller gets the real result, and
         * retries get the stand-in rather than {@link ResultUnavailableException}.
         */
        public Builder<T> whenTooLarge(UnaryOperator<T> standIn) {
            this.standIn = Objects.requireNonNull(standIn, "standIn");
            return this;
        }

        /**
         * The operation.
         *
         * @throws IllegalStateException if this Semel has a stepped operation under the name
         */
        public Operation<T> build() {
            OutcomeCodec<T> codec = outcomeCodec(standIn);
            return new Operation<>(
                    semel.register(define(RecordKind.LEASED, codec, leaseSettings(Map.of("", doubt.effect(codec))))));
        }
    }
}
