package dev.semel.spring.internal.tx;

import dev.semel.Call;
import dev.semel.CommitFailedException;
import dev.semel.Outcome;
import dev.semel.RefusedException;
import dev.semel.TransactionalOperation;
import dev.semel.internal.Causes;
import dev.semel.jdbc.internal.transaction.HandedOverTransaction;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * One transactional call in the transaction that Spring has opened. The engine undoes failed or rejected work by
 * rolling back to a savepoint, or all of a {@link NewTransaction}, but only the database notices that. This class
 * updates the rest: ORM sessions with delayed writes, callbacks that wait for the commit, and Spring's decision to
 * commit.
 */
public final class JoinedCall {
    private static final Logger log = LoggerFactory.getLogger(JoinedCall.class);
    private static final ThreadLocal<JoinedCall> WORKING = new ThreadLocal<>();

    private final TransactionManager manager;
    private final DataSource dataSource;
    private final List<Class<? extends Throwable>> rejections;
    private final TransactionStatus status = TransactionAspectSupport.currentTransactionStatus();
    private final @Nullable String transactionName = TransactionSynchronizationManager.getCurrentTransactionName();
    private final ConnectionHolder holder;
    private final OrmSessions sessions;
    private boolean workRan;
    private boolean mustBeUndone;

    public JoinedCall(
            MethodTransaction transaction, DataSource dataSource, List<Class<? extends Throwable>> rejections) {
        manager = transaction.manager();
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

    public Outcome<Object> run(
            TransactionalOperation<Object> operation, Call call, MethodInvocation invocation, Supplier<Object> method) {
        // The caller's delayed writes must be sent before the savepoint.
        sessions.flush(status);
        boolean callerHoldsEntities = !status.isNewTransaction() && sessions.holdEntities();
        TransactionCallbacks before = TransactionCallbacks.registered();
        HandedOverTransaction handed = handOver(invocation, before);
        Connection connection = handed == null ? holder.getConnection() : handed.connection();
        Outcome<Object> outcome;
        try {
            outcome = operation.tryRun(connection, call, same -> work(method));
        } catch (Error e) {
            outcome = new Outcome.Failed<>(e, false);
        } finally {
            if (handed != null) {
                handed.takeBack();
            }
        }
        if (handed != null && handed.commitWasSent()) {
            outcome = withSpringsCommitFailure(outcome);
        }
        boolean undone = workRan && !(outcome instanceof Outcome.Completed<Object> completed && !completed.replayed());
        if (undone && outcome instanceof Outcome.Completed) {
            // The work lost to its duplicate and is gone. If it failed, that must not stop the replay.
            holder.resetRollbackOnly();
        }
        if (undone) {
            sessions.clear();
            before.rollBackLaterOnes();
        }
        // The caller's later changes to entities that were just detached would be lost silently.
        decide(outcome, undone && callerHoldsEntities);
        return outcome;
    }

    private @Nullable HandedOverTransaction handOver(MethodInvocation invocation, TransactionCallbacks before) {
        AdviceBetween between = AdviceBetween.in(invocation);
        // Changes that an entity manager of the request holds have just been flushed, and are not the work's to undo.
        return between == AdviceBetween.OTHER || !before.all().isEmpty() || sessions.holdEntities()
                ? null
                : NewTransaction.handOver(manager, status, holder, between == AdviceBetween.NONE);
    }

    /** Applications catch Spring's exceptions for a deferred constraint or a failure to serialize, whoever commits. */
    private Outcome<Object> withSpringsCommitFailure(Outcome<Object> outcome) {
        if (outcome instanceof Outcome.Failed<Object> failed && failed.cause() instanceof CommitFailedException) {
            for (Throwable cause : Causes.chain(failed.cause()).toList()) {
                if (cause instanceof SQLException e
                        && String.valueOf(e.getSQLState()).matches("(23|40)...")) {
                    return new Outcome.Failed<>(NewTransaction.commitFailure(manager, e), false);
                }
            }
        }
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
