package dev.semel.spring.internal.method;

import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** One invocation of an annotated method, and the advice that runs the method itself. */
record MethodBody(MethodInvocation invocation, MethodInterceptor advice) implements Outcomes.Body {
    @Override
    public @Nullable Object run() throws Throwable {
        return advice.invoke(invocation);
    }
}
