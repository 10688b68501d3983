package dev.semel.spring.internal.tx;

import java.util.Objects;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionInterceptor;

/** The transaction that one method runs in. */
public final class MethodTransaction {
    private final Advice advice = new Advice();
    private final TransactionAttribute attribute;
    private final Class<?> type;

    MethodTransaction(
            BeanFactory beans,
            @Nullable TransactionManager defaultManager,
            TransactionAttributeSource source,
            TransactionAttribute attribute,
            Class<?> type) {
        advice.setBeanFactory(beans);
        advice.setTransactionManager(defaultManager);
        advice.setTransactionAttributeSource(source);
        this.attribute = attribute;
        this.type = type;
    }

    /** Returns whether it commits on its own, whatever happens to the caller's transaction. */
    public boolean isIndependent() {
        return attribute.getPropagationBehavior() == TransactionDefinition.PROPAGATION_REQUIRES_NEW;
    }

    /** Returns whether the caller must have opened it. */
    public boolean isMandatory() {
        return attribute.getPropagationBehavior() == TransactionDefinition.PROPAGATION_MANDATORY;
    }

    /** Returns advice that runs the method in this transaction. It throws if the transaction is marked for rollback. */
    public MethodInterceptor advice() {
        return invocation -> advice.runOrThrowOnRollback(invocation, type);
    }

    /**
     * Checks that a record can be written in this transaction.
     *
     * @return the data source of its connection, which may be one that routes to the store's
     * @throws IllegalStateException if not
     */
    public DataSource checkWritesTo(DataSource dataSource) {
        if (attribute.isReadOnly()) {
            throw new IllegalStateException("Its transaction is read-only, and its record must be written there");
        }
        return ManagedDataSource.check(advice.managerOf(attribute, type), dataSource);
    }

    TransactionManager manager() {
        return Objects.requireNonNull(advice.managerOf(attribute, type));
    }

    /** Returns a boundary through which an inbox opens this transaction. It first calls {@link #checkWritesTo}. */
    public ListenerBoundary forListener(DataSource dataSource) {
        DataSource managed = checkWritesTo(dataSource);
        return new ListenerBoundary((PlatformTransactionManager) manager(), attribute, managed);
    }

    /** Exposes two protected methods of Spring's advice. */
    private static final class Advice extends TransactionInterceptor {
        @Nullable
        TransactionManager managerOf(TransactionAttribute attribute, Class<?> type) {
            return determineTransactionManager(attribute, type);
        }

        @Nullable
        Object runOrThrowOnRollback(MethodInvocation invocation, Class<?> type) throws Throwable {
            return invokeWithinTransaction(invocation.getMethod(), type, () -> {
                Object result = invocation.proceed();
                if (currentTransactionStatus().isRollbackOnly()) {
                    throw new UnexpectedRollbackException("The method returned, but its transaction was marked for"
                            + " rollback, so its result is not recorded. Throw a rejection or a harmless exception");
                }
                return result;
            });
        }
    }
}
