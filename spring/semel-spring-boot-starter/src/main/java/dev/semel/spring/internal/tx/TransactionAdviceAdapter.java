package dev.semel.spring.internal.tx;

import dev.semel.spring.internal.kafka.KafkaListeners;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.MethodClassKey;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionInterceptor;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Finds the transactions of annotated methods, and adapts Spring's transaction advice to them. */
public final class TransactionAdviceAdapter {
    private static final Set<Integer> ALWAYS_IN_A_TRANSACTION = Set.of(
            TransactionDefinition.PROPAGATION_REQUIRED,
            TransactionDefinition.PROPAGATION_REQUIRES_NEW,
            TransactionDefinition.PROPAGATION_MANDATORY,
            TransactionDefinition.PROPAGATION_NESTED);

    private final ListableBeanFactory beans;
    private final BiPredicate<Method, Class<?>> isIdempotent;
    private final Supplier<Boolean> hasSqlStore;

    /** Spring asks for a method's attributes at each call, and searching its annotations is slow. */
    private final Map<MethodClassKey, Boolean> listeners = new ConcurrentHashMap<>();

    public TransactionAdviceAdapter(
            ListableBeanFactory beans, BiPredicate<Method, Class<?>> isIdempotent, Supplier<Boolean> hasSqlStore) {
        this.beans = beans;
        this.isIdempotent = isIdempotent;
        this.hasSqlStore = hasSqlStore;
    }

    /** Returns whether this thread has a transaction that can still roll back. One that calls its listeners cannot. */
    public boolean isOpen() {
        return isJoinable() && TransactionSynchronizationManager.isSynchronizationActive();
    }

    /** Returns whether a {@code @Transactional} method would join a transaction. It also joins one that has ended. */
    public boolean isJoinable() {
        return TransactionSynchronizationManager.isActualTransactionActive();
    }

    /** Puts {@link Adapted} between each transaction advice and its attributes, unless it is there. */
    public void adapt() {
        for (TransactionInterceptor advice : advices()) {
            TransactionAttributeSource source = advice.getTransactionAttributeSource();
            if (source != null && !(source instanceof Adapted)) {
                advice.setTransactionAttributeSource(new Adapted(source));
            }
        }
    }

    /**
     * Returns the transaction that a method always runs in, if any.
     *
     * @throws IllegalStateException if it asks for one that no advice would give it
     */
    public @Nullable MethodTransaction find(Method method, Class<?> type) {
        adapt();
        for (TransactionInterceptor advice : advices()) {
            if (advice.getTransactionAttributeSource() instanceof Adapted adapted) {
                TransactionAttribute attribute = adapted.source.getTransactionAttribute(method, type);
                if (attribute != null) {
                    return opensOne(attribute)
                            ? new MethodTransaction(
                                    beans, advice.getTransactionManager(), adapted.source, attribute, type)
                            : null;
                }
            }
        }
        if (new AnnotationTransactionAttributeSource(false).getTransactionAttribute(method, type) != null) {
            throw new IllegalStateException("It is @Transactional, but no proxy opens that transaction. Define a"
                    + " transaction manager, and do not use AspectJ mode");
        }
        return null;
    }

    private Collection<TransactionInterceptor> advices() {
        return BeanFactoryUtils.beansOfTypeIncludingAncestors(beans, TransactionInterceptor.class, false, false)
                .values();
    }

    private boolean isListener(Method method, Class<?> type) {
        return listeners.computeIfAbsent(
                new MethodClassKey(method, type), key -> KafkaListeners.isListener(method, type));
    }

    private static boolean opensOne(TransactionAttribute attribute) {
        return ALWAYS_IN_A_TRANSACTION.contains(attribute.getPropagationBehavior());
    }

    /** The attributes that Spring's advice sees. Methods that have nothing to do with Semel keep their own. */
    private final class Adapted implements TransactionAttributeSource {
        private final TransactionAttributeSource source;

        Adapted(TransactionAttributeSource source) {
            this.source = source;
        }

        @Override
        public boolean isCandidateClass(Class<?> type) {
            return source.isCandidateClass(type);
        }

        @Override
        public @Nullable TransactionAttribute getTransactionAttribute(Method method, @Nullable Class<?> type) {
            TransactionAttribute attribute = source.getTransactionAttribute(method, type);
            if (attribute == null) {
                return null;
            }
            if (type != null && opensOne(attribute) && isIdempotent.test(method, type)) {
                // A leased method's transaction is opened further in, by MethodTransaction.advice(), and a
                // listener's by its inbox.
                return hasSqlStore.get() && !isListener(method, type) ? new RollbackRules(attribute) : null;
            }
            return JoinedCall.isWorking() ? new RollbackRules(attribute) : attribute;
        }
    }
}
