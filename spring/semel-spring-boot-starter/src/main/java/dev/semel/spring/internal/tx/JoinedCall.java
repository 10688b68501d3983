package dev.semel.spring.internal.tx;

import dev.semel.Call;
import dev.semel.Outcome;
import dev.semel.RefusedException;
import dev.semel.TransactionalOperation;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * One transactional call in the transaction that Spring has opened. The engine undoes failed or rejected work by
 * rolling back to a savepoint, but only the database notices that. This class updates the rest: ORM sessions with
 * delayed writes, callbacks that wait for the commit, and Spring's decision to commit.
 */
public final class JoinedCall {
    private static final Logger log = LoggerFactory.getLogger(JoinedCall.class);
    private static final ThreadLocal<JoinedCall> WORKING = new ThreadLocal<>();

    private final DataSource dataSource;
    private final List<Class<? extends Throwable>> rejections;
    private final TransactionStatus status = TransactionAspectSupport.currentTransactionStatus();
    private final @Nullable String transactionName = TransactionSynchronizationManager.getCurrentTransactionName();
    private final ConnectionHolder holder;
    private final OrmSessions sessions;
    private boolean workRan;
    private boolean mustBeUndone;

    public JoinedCall(DataSource dataSource, List<Class<? extends Throwable>> rejections) {
        this.dataSource = ManagedDataSource.behindProxy(dataSource);
        this.rejections = rejections;
        holder = ManagedDataSource.boundTo(this.dataSource);
        sessions = new OrmSessions(this.dataSource);
    }

    static boolean isWorking() {
        return WORKING.get() != null;
    }

    /**
     * Returns whether the running call will undo the writes of an inner {@code @Transactional} method that threw this.
     * If not, that method marks the whole transaction for rollback, and the rejection cannot be committed.
     */
    static boolean willUndo(Throwable thrown) {
        JoinedCall call = WORKING.get();
        if (call == null || call.rejections.stream().noneMatch(type -> type.isInstance(thrown))) {
            return false;
        }
        TransactionStatus inner = TransactionAspectSupport.currentTransactionStatus();
        boolean sameTransaction = !inner.isNewTransaction()
                && !inner.hasSavepoint()
                && call.holder.equals(TransactionSynchronizationManager.getResource(call.dataSource))
                && Objects.equals(call.transactionName, TransactionSynchronizationManager.getCurrentTransactionName());
        call.mustBeUndone |= sameTransaction;
        return sameTransaction;
    }

    public Outcome<Object> run(TransactionalOperation<Object> operation, Call call, Supplier<Object> method) {
        // The caller's delayed writes must be sent before the savepoint.
        sessions.flush(status);
        boolean callerHoldsEntities = !status.isNewTransaction() && sessions.holdEntities();
        TransactionCallbacks before = TransactionCallbacks.registered();
        Outcome<Object> outcome;
        try {
            outcome = operation.tryRun(holder.getConnection(), call, connection -> work(method));
        } catch (Error e) {
            outcome = new Outcome.Failed<>(e, false);
        }
        boolean undone = workRan && !(outcome instanceof Outcome.Completed);
        if (undone) {
            sessions.clear();
            before.rollBackLaterOnes();
        }
        // The caller's later changes to entities that were just detached would be lost silently.
        decide(outcome, undone && callerHoldsEntities);
        return outcome;
    }

    /** Runs one of two actions when the outermost transaction has ended. */
    public void afterCompletion(Runnable ifCommitted, Runnable otherwise) {
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCompletion(int ending) {
                (ending == STATUS_COMMITTED ? ifCommitted : otherwise).run();
            }
        });
    }

    private Object work(Supplier<Object> method) {
        JoinedCall outer = WORKING.get();
        WORKING.set(this);
        workRan = true;
        try {
            Object result = method.get();
            if (mustBeUndone) {
                throw new UnexpectedRollbackException("The call was rolled back, because a @Transactional method that"
                        + " it called threw a rejection, and may have left half of its writes");
            }
            // A delayed write that fails must fail the work, and the result must include values that the flush
            // generates.
            sessions.flush(status);
            return result;
        } finally {
            WORKING.set(outer);
        }
    }

    private void decide(Outcome<Object> outcome, boolean detachedEntities) {
        if (outcome instanceof Outcome.Rejected<Object> rejected) {
            boolean lost = detachedEntities || status.isRollbackOnly();
            if (lost && !rejected.replayed()) {
                log.warn("The rejection " + rejected.rejection().getClass().getName() + " is not stored, because its"
                        + " transaction has to roll back. A retry runs afresh");
            }
            RollbackRules.decide(rejected.rejection(), lost);
        } else if (outcome instanceof Outcome.Refused<Object> refused) {
            RollbackRules.decide(
                    refused.exception(),
                    status.isNewTransaction() || refused.reason() == RefusedException.Reason.STORE_UNAVAILABLE);
        } else if (outcome instanceof Outcome.Failed<Object> failed
                && (detachedEntities || status.isNewTransaction())) {
            RollbackRules.decide(failed.cause(), true);
        }
    }
}
