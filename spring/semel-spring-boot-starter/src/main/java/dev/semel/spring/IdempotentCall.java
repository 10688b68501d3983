package dev.semel.spring;

import dev.semel.Resolution;
import dev.semel.Status;
import dev.semel.Step;
import org.jspecify.annotations.Nullable;

/**
 * One call of an {@link Idempotent} method, from {@link IdempotentCalls#of}. Immutable. Its caller and tenant are those
 * that the method would have on the thread that uses it, unless they are named here. The method's own advice, such as
 * method security, does not run. A key that cannot be used throws {@link UnusableKeyException}.
 */
public interface IdempotentCall {

    /**
     * Names the caller: what the method's {@link Idempotent#caller} gave, or else the principal's name. It is needed if
     * that expression reads the arguments, and to {@link #settle} another user's call. Never let a user choose it.
     */
    IdempotentCall caller(String caller);

    /** Names the tenant, in an application whose {@link dev.semel.CallContext} has tenants. */
    IdempotentCall tenant(String tenant);

    /**
     * Returns what has become of the call, as {@link dev.semel.Operation#status} does.
     *
     * @throws IllegalStateException if the caller is not known, or is named for a method without a {@code caller}
     *     expression, whose records answer only to their own caller's requests
     */
    Status<Object> status();

    /**
     * Cancels the key unless the call has been made, as {@link dev.semel.Operation#cancel} does. Only the state {@code
     * CANCELLED} means that the method has not run and never will.
     *
     * @throws IllegalStateException as {@link #status} does
     */
    Status<Object> cancel();

    /**
     * Stores what a downstream system has reported about an outside step, as {@link dev.semel.DurableOperation#settle}
     * does. It compares no credential, so authenticate the callback first.
     *
     * @return false, with nothing changed, if the step or the whole call has an outcome already
     * @throws dev.semel.NotInDoubtException if there is no such call
     * @throws IllegalStateException if the method is not durable, or the caller is not known
     */
    <R extends @Nullable Object> boolean settle(Step.Outside<R> step, Resolution<R> resolution);
}
