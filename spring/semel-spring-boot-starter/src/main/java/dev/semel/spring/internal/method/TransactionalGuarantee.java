package dev.semel.spring.internal.method;

import dev.semel.Call;
import dev.semel.Outcome;
import dev.semel.TransactionalOperation;
import dev.semel.spring.internal.context.CallScope;
import dev.semel.spring.internal.tx.JoinedCall;
import java.util.List;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** Runs a method in the transaction that Spring has opened for it. */
record TransactionalGuarantee(
        TransactionalOperation<Object> operation, DataSource dataSource, List<Class<? extends Throwable>> rejections)
        implements Guarantee {

    @Override
    public String name() {
        return "transactional";
    }

    @Override
    public Outcome<Object> run(Call call, MethodInvocation invocation, CallObservation observation) {
        JoinedCall joined = new JoinedCall(dataSource, rejections);
        Outcome<Object> outcome = joined.run(operation, call, () -> {
            try (CallScope.Exit scope = CallScope.enterTransactional()) {
                return Outcomes.run(invocation::proceed);
            }
        });
        if (Outcomes.isFresh(outcome)) {
            joined.afterCompletion(() -> observation.end(outcome), observation::endRolledBack);
        } else {
            observation.end(outcome);
        }
        return outcome;
    }

    @Override
    public @Nullable Object runUnprotected(MethodInvocation invocation) throws Throwable {
        return invocation.proceed();
    }
}
