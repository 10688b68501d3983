package dev.semel;

import dev.semel.internal.call.BoundCall;
import dev.semel.internal.call.Cancellation;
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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An operation with the <em>leased</em> guarantee, for effects outside the store's database. Semel claims the key,
 * renews a lease while the work runs, and stores how the work ended:
 *
 * <table>
 *   <caption>The first matching row applies. The first caller always gets its own exception.</caption>
 *   <tr><th>The work<th>A retry gets
 *   <tr><td>returns<td>the same result
 *   <tr><td>throws a declared {@linkplain OperationBuilder#rejects rejection}<td>the same rejection
 *   <tr><td>throws something {@linkplain LeasedOperationBuilder#harmless harmless}, or throws after
 *       {@link Attempt#nothingHappened()}<td>a new run
 *   <tr><td>throws anything else, or its process dies<td>what the {@link Doubt} policy decides
 * </table>
 *
 * <p>A result is returned after its record is stored. If the store fails at that moment, the caller still gets the
 * result after twice the store timeout, and Semel keeps trying to store it. Immutable and thread-safe.
 */
public final class Operation<T extends @Nullable Object> {
    private final OperationDefinition<T> definition;

    private Operation(OperationDefinition<T> definition) {
        this.definition = definition;
    }

    /**
     * Runs the work on this thread, unless the call has been made before.
     *
     * @return the result of the work, from this run or from the record
     * @throws X what the work threw, or the rejection that it threw for an earlier call
     * @throws RefusedException if the work was not run and there is no result to return
     * @throws java.util.concurrent.CancellationException if the thread is interrupted before the work starts
     */
    public <X extends Exception> T run(Call call, Work<T, X> work) throws X {
        return Outcomes.valueOf(await(call, work));
    }

    /**
     * Works like {@link #run}, but returns the outcome as a value. It throws only an {@link Error} or a cancellation.
     */
    public Outcome<T> tryRun(Call call, Work<T, ?> work) {
        return Outcomes.unlessError(await(call, work));
    }

    /**
     * Works like {@link #runAsync(Call, AsyncWork, Executor)}, on a pool of 16 threads that all Semel instances share.
     * A resolver runs on a separate thread.
     */
    public CompletionStage<Outcome<T>> runAsync(Call call, AsyncWork<T> work) {
        return runAsync(call, work, definition.engine().scheduler().workers());
    }

    /**
     * Works like {@link #tryRun}, without blocking. Cancelling the stage does not stop the work, and its outcome is
     * still stored.
     *
     * @param executor starts the work, runs codecs and resolvers, and completes the stage. The call is refused as
     *     overloaded if, before the work starts, the executor rejects a task or delays one for twice the store timeout.
     *     If it would run a task on an internal thread of Semel or of the store, the task is moved to a shared thread.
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
     * Returns the status of a call, without running the work or asking a resolver. A call with a different credential
     * is reported as absent.
     *
     * @throws KeyReusedException if the call has a payload, and the key was first used with a different one
     * @throws StoreUnavailableException if the store fails
     */
    public Status<T> status(Call call) {
        return Status.of(definition, call);
    }

    /**
     * Makes "it did not happen" final. If the key has no record, it is marked {@link State#CANCELLED}, and a request that
     * arrives later gets {@link KeyCancelledException} for as long as a result would be kept. If it has one, nothing is
     * changed: running work is not stopped, and a doubt stays a doubt. It is safe to repeat.
     *
     * @param call has the key, caller and credential of the request. It needs no payload.
     * @return the key's status. Only {@code CANCELLED} means that the work has not run and never will.
     * @throws CredentialChangedException if the key is bound to another credential
     * @throws KeyReusedException if the call has a payload, and the key is bound to another
     * @throws StoreUnavailableException if the store fails; the key may have been cancelled, so ask again
     */
    public Status<T> cancel(Call call) {
        return Status.afterCancelling(definition, call);
    }

    /** Does the same as {@link #cancel}, without blocking. The codec runs on {@code executor}. */
    public CompletionStage<Status<T>> cancelAsync(Call call, Executor executor) {
        BoundCall bound = call.bindTo(definition);
        return toStatus(
                executor, () -> Cancellation.start(bound), record -> Status.ofCancellation(definition, bound, record));
    }

    /** Works like {@link #status}, without blocking. */
    public CompletionStage<Status<T>> statusAsync(Call call) {
        return statusAsync(call, definition.engine().scheduler().workers());
    }

    /** Works like {@link #status}, without blocking. The codec runs on {@code executor}. */
    public CompletionStage<Status<T>> statusAsync(Call call, Executor executor) {
        BoundCall bound = call.bindTo(definition);
        return toStatus(
                executor,
                () -> definition.store().read(bound.id()),
                found -> new Status<>(definition, Lookups.visibleTo(bound, found)));
    }

    /**
     * Returns an executor for the asynchronous methods that avoids a thread switch: it runs code on the thread on which
     * the store answered. All other calls and lease renewals wait while that code runs, so it must be short and must
     * never block.
     */
    public static Executor inline() {
        return CallExecutor.Inline.EXECUTOR;
    }

    /** Returns one page of this operation's records in doubt, oldest first. Paging works as in {@link Records#list}. */
    public Page<RecordInfo> inDoubt(@Nullable String cursor, int limit) {
        return new Records(definition.engine()).list(State.IN_DOUBT, definition::owns, cursor, limit);
    }

    /**
     * Returns the status of the record with this {@link RecordInfo#id()}, for operators. It checks no credential, so
     * never show the result to a caller.
     *
     * @throws IllegalArgumentException if {@code id} is not a record's id, or the record belongs to another operation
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
     * @throws IllegalArgumentException if the record belongs to another operation, or the resolution cannot be stored
     * @throws StoreUnavailableException if the store fails; the resolution may or may not be stored, so read the record
     *     before you try again
     */
    public void resolve(String id, Resolution<T> resolution, String source) {
        new ManualChange(definition.engine(), id, source).resolve(definition, "", definition.codec(), resolution);
    }

    /**
     * Returns a copy of this operation with a different doubt policy. Use it for a resolver that needs something from
     * the retry, such as its credentials. It is cheap enough to call for each request. The background sweep uses
     * the copy only if it is given to {@link Semel#sweepWith}.
     */
    public Operation<T> whenInDoubt(Doubt<T> doubt) {
        return new Operation<>(
                definition.with(Objects.requireNonNull(doubt, "doubt").effect(definition.codec())));
    }

    OperationDefinition<T> definition() {
        return definition;
    }

    private <V> CompletionStage<Status<T>> toStatus(
            Executor executor, Supplier<CompletableFuture<V>> request, Function<V, Status<T>> toStatus) {
        CallExecutor guarded = CallExecutor.of(executor, definition.store());
        return request.get()
                .handleAsync(
                        (answer, failure) -> {
                            if (failure != null) {
                                throw Errors.storeUnavailable(failure);
                            }
                            return toStatus.apply(answer);
                        },
                        guarded);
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

        /** Sets the policy for records in doubt. The default is {@link Doubt#hold()}. */
        public Builder<T> whenInDoubt(Doubt<T> doubt) {
            this.doubt = Objects.requireNonNull(doubt, "doubt");
            return this;
        }

        /**
         * Sets a function that creates a small substitute to store when a result is too large. The first caller gets
         * the real result, and retries get the substitute. By default, retries get {@link ResultUnavailableException}.
         */
        public Builder<T> whenTooLarge(UnaryOperator<T> standIn) {
            this.standIn = Objects.requireNonNull(standIn, "standIn");
            return this;
        }

        /**
         * Builds the operation.
         *
         * @throws IllegalStateException if this Semel has a stepped operation with the same name
         */
        public Operation<T> build() {
            OutcomeCodec<T> codec = outcomeCodec(standIn);
            return new Operation<>(
                    semel.register(define(RecordKind.LEASED, codec, leaseSettings(Map.of("", doubt.effect(codec))))));
        }
    }
}
