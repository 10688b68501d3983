package dev.semel;

import dev.semel.internal.Threads;
import dev.semel.internal.call.Effect;
import dev.semel.internal.call.Lookups;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.call.Outcomes;
import dev.semel.internal.codec.OutcomeCodec;
import dev.semel.internal.lease.LeaseHolder;
import dev.semel.internal.record.RecordData.Kind;
import dev.semel.internal.run.AsyncCallExecutor;
import dev.semel.internal.run.CallExecutor;
import dev.semel.internal.run.LeasedCall;
import dev.semel.internal.run.RunEnd;
import dev.semel.internal.runtime.Stages;
import dev.semel.store.Page;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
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
        return runAsync(call, work, Threads.WORKERS);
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
        CallExecutor carrier = AsyncCallExecutor.of(executor, definition.patience());
        return LeasedCall.start(definition, call, carrier, (hold, rerun) -> {
            Attempt attempt = new Attempt(hold, "", rerun, definition.patience());
            return Stages.start(() ->
                            definition.semel().callAs(hold.contents().request().tenant(), () -> work.start(attempt)))
                    .handleAsync(
                            (value, failure) -> failure == null
                                    ? returned(hold, attempt, value)
                                    : threw(hold, attempt, Stages.causeOf(failure)),
                            carrier)
                    .thenCompose(ending -> ending);
        });
    }

    /**
     * What has become of a call. It runs nothing and asks no resolver. A call with another credential reads as absent.
     *
     * @throws KeyReusedException if the call has a payload, and the key is bound to another
     * @throws StoreUnavailableException if the store fails
     */
    public Status<T> status(Call call) {
        return Lookups.status(definition, call);
    }

    /** The same as {@link #status}, without blocking. */
    public CompletionStage<Status<T>> statusAsync(Call call) {
        return statusAsync(call, Threads.WORKERS);
    }

    /** The same as {@link #status}, without blocking. The codec runs on {@code executor}. */
    public CompletionStage<Status<T>> statusAsync(Call call, Executor executor) {
        return Lookups.status(definition, call, AsyncCallExecutor.of(executor, definition.patience()));
    }

    /**
     * An executor for the asynchronous methods that saves a change of thread, by running code on whichever thread the
     * store answered on. Every call and renewal waits while that code runs, so it must never block or compute much.
     */
    public static Executor inline() {
        return AsyncCallExecutor.INLINE;
    }

    /** One page of this operation's records in doubt, oldest first. Paged as {@link Records#list} is. */
    public Page<RecordInfo> inDoubt(@Nullable String cursor, int limit) {
        return new Doubts(definition).list(cursor, limit);
    }

    /**
     * The status of the record with this {@link RecordInfo#id()}, for the people who run the store. No credential is
     * checked, so never answer a caller with it.
     *
     * @throws IllegalArgumentException if {@code id} is not a record's id, or the record is another operation's
     * @throws StoreUnavailableException if the store fails
     */
    public Status<T> inspect(String id) {
        return Lookups.inspect(definition, id);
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
        new Doubts(definition).resolve(id, "", definition.results(), resolution, source);
    }

    /**
     * This operation with another doubt policy, for a resolver that needs something from the retry itself, such as its
     * credentials. It is cheap enough to make for each call, and the background sweep never uses it.
     */
    public Operation<T> whenInDoubt(Doubt<T> doubt) {
        return new Operation<>(definition.with(Objects.requireNonNull(doubt, "doubt")));
    }

    private Outcome<T> await(Call call, Work<T, ?> work) {
        Objects.requireNonNull(work, "work");
        return LeasedCall.await(definition, call, (hold, rerun) -> {
            Attempt attempt = new Attempt(hold, "", rerun, definition.patience());
            T value;
            try {
                value = definition.semel().callAs(hold.contents().request().tenant(), () -> work.run(attempt));
            } catch (Throwable thrown) {
                return threw(hold, attempt, thrown);
            }
            return returned(hold, attempt, value);
        });
    }

    private CompletableFuture<Outcome<T>> returned(LeaseHolder hold, Attempt attempt, T value) {
        attempt.end();
        return new RunEnd<>(definition, hold).complete(new Outcome.Completed<>(value, false));
    }

    private CompletableFuture<Outcome<T>> threw(LeaseHolder hold, Attempt attempt, Throwable thrown) {
        attempt.end();
        RunEnd<T> finish = new RunEnd<>(definition, hold);
        if (definition.results().isRejection(thrown)) {
            return finish.complete(new Outcome.Rejected<>(thrown, false));
        }
        return attempt.hadNoEffect(thrown, definition)
                ? finish.release(new Outcome.Failed<>(thrown, false))
                : finish.doubt(thrown);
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
            OutcomeCodec<T> results = results(standIn);
            OperationDefinition<T> definition = define(results, Kind.LEASED, Map.of("", new Effect<>(results, doubt)));
            return new Operation<>(semel.register(definition));
        }
    }
}
