package dev.semel.spring;

import dev.semel.Attempt;
import dev.semel.RecordInfo;
import dev.semel.Step;
import dev.semel.Steps;
import dev.semel.TransactionalWork;
import dev.semel.Work;
import dev.semel.spring.internal.context.CallScope;
import dev.semel.spring.internal.context.ResumedRecord;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Gives a leased {@link Idempotent} method access to its current call. Use it on the thread that runs the method. */
public final class CurrentCall {
    private CurrentCall() {}

    /**
     * Returns the attempt of the running method or outside step. Other threads may use it until that work ends.
     *
     * @throws IllegalStateException if this thread has no attempt
     */
    public static Attempt attempt() {
        return findAttempt()
                .orElseThrow(() -> new IllegalStateException("This thread has no attempt. Only a leased @Idempotent"
                        + " method has one, when it is called from another bean and with a key. In a method with steps,"
                        + " only its outside steps have one"));
    }

    /** Returns the same as {@link #attempt()}, or empty if there is none, as in a call without its optional key. */
    public static Optional<Attempt> findAttempt() {
        return Optional.ofNullable(CallScope.current().attempt());
    }

    /**
     * Returns an executor whose tasks belong to the call that this thread is running, if there is one. The tasks have
     * its {@link #attempt()}, and a {@link DownstreamKeyInterceptor} sends its key from them. The call must wait for
     * them.
     *
     * <pre>{@code
     * CompletableFuture.supplyAsync(() -> bank.charge(payment), CurrentCall.carryTo(pool))
     * }</pre>
     */
    public static Executor carryTo(Executor executor) {
        return CallScope.carryTo(Objects.requireNonNull(executor, "executor"));
    }

    /**
     * Finishes another caller's call, as their own retry would. It is meant for recovery jobs. It checks neither the
     * caller nor the credential, so never let a user choose the record.
     *
     * <p>{@code call} must call the record's {@link Idempotent} method on this thread, with the first call's arguments.
     * The method then runs under the record's caller and tenant, with its downstream keys. Any other annotated method
     * that is called meanwhile needs a {@link Idempotent#caller}.
     *
     * @param record from {@link dev.semel.Records#list}
     * @throws IllegalArgumentException if the arguments give another key than the record's
     * @throws dev.semel.KeyReusedException if the arguments differ from the first call's in another way
     * @throws IllegalStateException if the record no longer exists
     * @throws Exception what the method throws
     */
    public static <V extends @Nullable Object> V resume(RecordInfo record, Callable<V> call) throws Exception {
        return ResumedRecord.runWith(record, call);
    }

    /**
     * Runs a database step, as {@link Steps} does. {@code JdbcTemplate}, {@code JdbcClient}, MyBatis and JPA on
     * Hibernate use the step's connection, and {@code @Transactional} methods join its transaction. The step has a
     * persistence context of its own, which is flushed before the step is recorded.
     *
     * @throws IllegalStateException if the running method does not list the step in {@link Idempotent#steps}
     */
    public static <R extends @Nullable Object, X extends Exception> R run(
            Step.Database<R> step, TransactionalWork<R, X> work) throws X {
        return CallScope.current().requireSteps().run(step, work);
    }

    /**
     * Runs an outside step as {@link Steps} does, with the step's attempt as the current one.
     *
     * @throws IllegalStateException if the running method does not list the step in {@link Idempotent#steps}
     */
    public static <R extends @Nullable Object, X extends Exception> R run(Step.Outside<R> step, Work<R, X> work)
            throws X {
        return CallScope.current().requireSteps().run(step, work);
    }

    /**
     * Registers a database step that undoes what a {@linkplain Idempotent#durable durable} method has done so far, as
     * {@link Steps} does. Call it straight after the step that it undoes. It gets its transaction as any database step does.
     *
     * @throws IllegalStateException if the running method is not durable, or does not list the step
     */
    public static <R extends @Nullable Object> void onUndo(Step.Database<R> step, TransactionalWork<R, ?> work) {
        CallScope.current().requireSteps().onUndo(step, Objects.requireNonNull(work, "work"));
    }

    /**
     * Registers an outside step as an undo. Its attempt is the current one while it runs.
     *
     * @throws IllegalStateException if the running method is not durable, or does not list the step
     */
    public static <R extends @Nullable Object> void onUndo(Step.Outside<R> step, Work<R, ?> work) {
        CallScope.current().requireSteps().onUndo(step, Objects.requireNonNull(work, "work"));
    }
}
