package dev.semel.spring.internal.tx;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.Causes;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import org.hibernate.FlushMode;
import org.hibernate.Session;
import org.hibernate.engine.spi.SessionImplementor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * The Hibernate session of one database step. It is new, so it has cached nothing, and it runs on the step's connection.
 *
 * <p>The engine's commit lies between the two halves of Hibernate's. The first half flushes, checks versions and writes
 * audit rows. The second updates the second-level cache and calls post-commit listeners.
 */
final class StepSession implements StepParticipant {
    private static final Logger log = LoggerFactory.getLogger(StepSession.class);

    private final PersistenceUnit unit;
    private @Nullable RequestSession request;
    private @Nullable Session session;
    private @Nullable Object suspended;
    private boolean bound;
    private boolean ended;

    /** Makes {@code JpaTransactionManager} and shared entity managers join, and open nothing of their own. */
    static final class Holder extends EntityManagerHolder {
        Holder(Session session) {
            super(session);
            setTransactionActive(true);
            setSynchronizedWithTransaction(true);
        }
    }

    StepSession(PersistenceUnit unit) {
        this.unit = unit;
    }

    @Override
    public void beforeTransaction() {
        request = RequestSession.of(unit.factory());
        if (request != null) {
            request.releaseConnection();
        }
    }

    @Override
    public void bind(Connection connection) {
        Session opened = unit.open((Connection) Proxy.newProxyInstance(
                StepSession.class.getClassLoader(),
                new Class<?>[] {Connection.class},
                (proxy, method, arguments) -> forward(connection, method, arguments)));
        session = opened;
        unit.initializers().forEach(initializer -> initializer.accept(opened));
        opened.beginTransaction();
        suspended = TransactionSynchronizationManager.unbindResourceIfPossible(unit.factory());
        TransactionSynchronizationManager.bindResource(unit.factory(), new Holder(opened));
        bound = true;
    }

    @Override
    public boolean isRollbackOnly() {
        return bound && requireNonNull(session).getTransaction().getRollbackOnly();
    }

    @Override
    public void flush() {
        SessionImplementor own = requireNonNull(session).unwrap(SessionImplementor.class);
        if (request != null) {
            request.checkChangesAreIn(own);
        }
        try {
            own.beforeTransactionCompletion();
        } catch (RuntimeException e) {
            throw unit.translate(e);
        }
    }

    @Override
    public void unbind() {
        if (bound) {
            bound = false;
            TransactionSynchronizationManager.unbindResource(unit.factory());
            if (suspended != null) {
                TransactionSynchronizationManager.bindResource(unit.factory(), suspended);
            }
        }
    }

    @Override
    public void afterTransaction(Ending ending) {
        ended = true;
        if (session == null) {
            return;
        }
        try (Session own = session) {
            own.setHibernateFlushMode(FlushMode.MANUAL);
            if (ending == Ending.COMMITTED) {
                own.getTransaction().commit();
            } else if (own.getTransaction().isActive()) {
                own.getTransaction().rollback();
            }
        } catch (RuntimeException e) {
            log.warn("Hibernate failed after a database step had ended as {}. That ending stands", ending, e);
        }
        if (request != null) {
            request.catchUp(ending);
        }
    }

    /** Lets Hibernate begin a transaction that is already open, and end one that the engine has ended. */
    private @Nullable Object forward(Connection connection, Method method, Object @Nullable [] arguments)
            throws Throwable {
        boolean done = switch (method.getName()) {
            case "setAutoCommit" -> !bound;
            case "commit", "rollback" -> ended;
            default -> false;
        };
        try {
            return done ? null : method.invoke(connection, arguments);
        } catch (InvocationTargetException e) {
            throw Causes.causeOrSelf(e);
        }
    }
}
