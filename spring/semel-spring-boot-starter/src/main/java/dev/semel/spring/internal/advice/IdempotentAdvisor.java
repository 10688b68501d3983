package dev.semel.spring.internal.advice;

import dev.semel.spring.Idempotent;
import dev.semel.spring.internal.Libraries;
import dev.semel.spring.internal.declaration.MethodDeclaration;
import dev.semel.spring.internal.kafka.IdempotentListener;
import dev.semel.spring.internal.method.InterceptorFactory;
import dev.semel.spring.internal.method.SemelBeans;
import dev.semel.spring.internal.tx.TransactionAdviceAdapter;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodClassKey;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Intercepts calls to annotated methods. It is created before ordinary beans, so it looks up other beans only when it
 * defines an operation.
 */
public final class IdempotentAdvisor extends StaticMethodMatcherPointcutAdvisor {

    private final ConfigurableListableBeanFactory beans;
    private final @Nullable TransactionAdviceAdapter transactions;
    private final Map<MethodClassKey, Optional<MethodDeclaration>> declarations = new ConcurrentHashMap<>();
    private final Map<MethodDeclaration, MethodInterceptor> methods = new ConcurrentHashMap<>();

    /** The same interceptors by what a call knows, which is much cheaper to hash than a declaration. */
    private final Map<MethodClassKey, MethodInterceptor> invoked = new ConcurrentHashMap<>();

    public IdempotentAdvisor(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
        transactions = Libraries.SPRING_TX
                ? new TransactionAdviceAdapter(
                        beans,
                        (method, type) -> declarationOf(method, type).isPresent(),
                        SingletonSupplier.of(
                                () -> beans.getBean(SemelBeans.class).dataSource() != null))
                : null;
        setAdvice((MethodInterceptor) this::invoke);
        setClassFilter(type -> AnnotationUtils.isCandidateClass(type, Idempotent.class));
    }

    @Override
    public boolean matches(Method method, Class<?> type) {
        return MethodDeclaration.of(method, type) != null;
    }

    /** Returns the annotated listener that a Kafka container is made for, or empty if the method is not annotated. */
    public Optional<IdempotentListener> findListener(Method method, Class<?> type) {
        return declarationOf(method, type).map(declaration -> {
            if (define(declaration) instanceof IdempotentListener listener) {
                return listener;
            }
            throw declaration.refusal("is called by a Kafka container, but has no inbox because it has no"
                    + " @KafkaListener. Add that annotation. To make containers at run time, put it on a"
                    + " prototype bean");
        });
    }

    /** Prepares Spring's transaction advice for annotated methods. It must come before any call to one. */
    void adaptTransactions() {
        if (transactions != null) {
            transactions.adapt();
        }
    }

    /**
     * Returns the method's interceptor, and defines its operation on first use. It holds no lock, because defining
     * creates beans. An operation that is defined twice behaves as one.
     */
    MethodInterceptor define(MethodDeclaration declaration) {
        MethodInterceptor method = methods.get(declaration);
        if (method == null) {
            method = InterceptorFactory.create(declaration, beans, transactions);
            methods.put(declaration, method);
        }
        return method;
    }

    private @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Class<?> type = AopUtils.getTargetClass(Objects.requireNonNull(invocation.getThis()));
        MethodClassKey key = new MethodClassKey(invocation.getMethod(), type);
        MethodInterceptor method = invoked.get(key);
        if (method == null) {
            method = define(declarationOf(invocation.getMethod(), type).orElseThrow());
            invoked.put(key, method);
        }
        return method.invoke(invocation);
    }

    private Optional<MethodDeclaration> declarationOf(Method method, Class<?> type) {
        return declarations.computeIfAbsent(
                new MethodClassKey(method, type), key -> Optional.ofNullable(MethodDeclaration.of(method, type)));
    }
}
