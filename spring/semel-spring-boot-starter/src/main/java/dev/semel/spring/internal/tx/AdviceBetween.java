package dev.semel.spring.internal.tx;

import java.lang.reflect.Field;
import java.util.List;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ReflectiveMethodInvocation;
import org.springframework.transaction.interceptor.TransactionInterceptor;
import org.springframework.util.ReflectionUtils;

/** What runs between the advice that opens a method's transaction and Semel's, which is the last. */
enum AdviceBetween {
    NONE,

    /** It writes nothing and catches nothing, but may refuse the result. */
    VALIDATION,

    /** It may write before the call, and may catch the call's exception. So the call needs a savepoint. */
    OTHER;

    /** The proxy does not show its advice if it is opaque, and no public method gives the chain of one invocation. */
    private static final @Nullable Field CHAIN =
            ReflectionUtils.findField(ReflectiveMethodInvocation.class, "interceptorsAndDynamicMethodMatchers");

    static AdviceBetween in(MethodInvocation invocation) {
        if (CHAIN == null
                || !(invocation instanceof ReflectiveMethodInvocation)
                || !CHAIN.trySetAccessible()
                || !(ReflectionUtils.getField(CHAIN, invocation) instanceof List<?> chain)) {
            return OTHER;
        }
        AdviceBetween found = NONE;
        for (int i = chain.size() - 2; i >= 0; i--) {
            String type = chain.get(i).getClass().getName();
            if (type.equals(TransactionInterceptor.class.getName())) {
                return found;
            }
            // By name, since the class cannot be loaded without the validation API.
            if (!type.equals("org.springframework.validation.beanvalidation.MethodValidationInterceptor")) {
                break;
            }
            found = VALIDATION;
        }
        return OTHER;
    }
}
