package dev.semel.spring.internal.method;

import dev.semel.Call;
import dev.semel.Outcome;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** One way to run a method for a call. */
interface Guarantee {

    /** The word for this guarantee in tags. */
    String name();

    /**
     * Runs the call, and sees to it that the observation is ended unless this throws.
     *
     * @return what the method's caller is to get; for a method that returns a future, that future as a value
     */
    Outcome<Object> run(Call call, MethodInvocation invocation, CallObservation observation);

    /** Runs the method for a call that has no key. */
    @Nullable
    Object runUnprotected(MethodInvocation invocation) throws Throwable;
}
