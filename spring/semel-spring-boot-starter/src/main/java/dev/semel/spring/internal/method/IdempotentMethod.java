package dev.semel.spring.internal.method;

import dev.semel.Call;
import dev.semel.Outcome;
import dev.semel.RefusedException;
import dev.semel.spring.internal.context.CallScope;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** An annotated method, ready to be called. */
record IdempotentMethod(String operation, CallFactory calls, Guarantee guarantee, ObservationRegistry observations) {

    @Nullable
    Object invoke(MethodInvocation invocation) throws Throwable {
        Call call = calls.from(invocation.getArguments());
        try (CallScope.Exit scope = CallScope.enterEmpty()) {
            return call == null ? guarantee.runUnprotected(invocation) : Outcomes.valueOf(observe(call, invocation));
        }
    }

    private Outcome<Object> observe(Call call, MethodInvocation invocation) {
        CallObservation observation = new CallObservation(observations, operation, guarantee.name());
        try (Observation.Scope scope = observation.openScope()) {
            Outcome<Object> outcome = guarantee.run(call, invocation, observation);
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
