package dev.semel.spring.internal.method;

import dev.semel.Call;
import dev.semel.Outcome;
import dev.semel.RefusedException;
import dev.semel.spring.internal.context.CallScope;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/**
 * Intercepts the calls of one annotated method that is not a listener.
 *
 * @param guarantee the value of the observation's tag of that name
 * @param body runs the method itself
 */
record IdempotentMethod(
        String operation,
        String guarantee,
        CallFactory calls,
        CallRunner runner,
        MethodInterceptor body,
        ObservationRegistry observations)
        implements MethodInterceptor {

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Call call = calls.from(invocation.getArguments());
        try (CallScope.Exit scope = CallScope.EMPTY.enter()) {
            return call == null ? body.invoke(invocation) : Outcomes.valueOf(observe(call, invocation));
        }
    }

    private Outcome<Object> observe(Call call, MethodInvocation invocation) {
        CallObservation observation = new CallObservation(observations, operation, guarantee);
        try (Observation.Scope scope = observation.openScope()) {
            Outcome<Object> outcome = runner.run(call, new MethodBody(invocation, body), observation);
            if (outcome instanceof Outcome.Refused<Object> refused
                    && refused.reason() == RefusedException.Reason.CREDENTIAL_CHANGED) {
                calls.explainRefusal();
            }
            return outcome;
        } catch (RuntimeException | Error e) {
            observation.end(new Outcome.Failed<>(e, false));
            throw e;
        }
    }
}
