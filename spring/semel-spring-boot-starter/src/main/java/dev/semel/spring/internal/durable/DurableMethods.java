package dev.semel.spring.internal.durable;

import dev.semel.DurableOperation;
import dev.semel.DurableWork;
import dev.semel.internal.ClassLoaderState;
import dev.semel.spring.internal.declaration.MethodDeclaration;
import dev.semel.spring.internal.tenant.TenantSource;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;

/** The application's durable methods: the one operation of each, and the object that it runs on. Thread-safe. */
public final class DurableMethods {
    private final Limits limits;
    private final TenantSource tenants;
    private final @Nullable ClassLoader loader;
    private final Map<MethodDeclaration, DurableOperation<StoredArguments, Object>> operations =
            new ConcurrentHashMap<>();
    private final Map<MethodDeclaration, Object> targets = new ConcurrentHashMap<>();

    /** The {@code semel.durable.*} properties that apply to each method. */
    public record Limits(int maxAttempts, Duration backOff, Duration maxBackOff, int maxInputBytes) {}

    public DurableMethods(Limits limits, TenantSource tenants, @Nullable ClassLoader loader) {
        this.limits = limits;
        this.tenants = tenants;
        this.loader = loader;
    }

    public int maxInputBytes() {
        return limits.maxInputBytes();
    }

    /** Builds a method's operation, unless another thread has: only one body may finish its records. */
    public DurableOperation<StoredArguments, Object> define(
            MethodDeclaration method,
            DurableOperation.Builder<StoredArguments, Object> operation,
            DurableWork<StoredArguments, Object> body) {
        operation
                .maxAttempts(limits.maxAttempts())
                .backOff(limits.backOff(), limits.maxBackOff())
                .maxInputBytes(limits.maxInputBytes())
                .carry(new CallerState(tenants))
                .carry(new TraceState())
                .carry(new ClassLoaderState(loader));
        return operations.computeIfAbsent(method, first -> operation.build(body));
    }

    /** Notes the bean that a method runs on. Refuses a second one, since a record does not say whose it is. */
    public void bind(MethodDeclaration method, Object bean) {
        Object target = withoutProxies(bean);
        if (!method.method().getDeclaringClass().isInstance(target) || AopUtils.isAopProxy(target)) {
            throw method.refusal("is durable, but its proxy has no one object behind it that Semel could call in the"
                    + " background. Move the method to a plain bean");
        }
        @SuppressWarnings("ReferenceEquality")
        boolean isFirst = targets.computeIfAbsent(method, first -> target) == target;
        if (!isFirst) {
            throw method.refusal("is durable, and its class has several instances. Another node could not tell which"
                    + " to call. Move the method to a singleton bean, and pass what differs as arguments");
        }
    }

    /** Calls the method itself. The advice around it ran when the call was accepted, and must not decide again. */
    public @Nullable Object invoke(MethodDeclaration method, StoredArguments arguments) throws Throwable {
        Object target = Objects.requireNonNull(targets.get(method), "The bean is not ready yet");
        return AopUtils.invokeJoinpointUsingReflection(target, method.method(), arguments.values());
    }

    private static Object withoutProxies(Object bean) {
        Object target = AopProxyUtils.getSingletonTarget(bean);
        return target == null ? bean : withoutProxies(target);
    }
}
