package dev.semel.spring.internal.tx;

import org.springframework.transaction.interceptor.DelegatingTransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttribute;

/** A method's rollback rules. A {@link JoinedCall} overrides them when it knows what an exception has undone. */
final class RollbackRules extends DelegatingTransactionAttribute {
    private static final ThreadLocal<Decision> DECISION = new ThreadLocal<>();

    private record Decision(Throwable thrown, boolean rollBack) {}

    RollbackRules(TransactionAttribute rules) {
        super(rules);
    }

    /** Decides for the next transaction advice on this thread, if this is the exception that reaches it. */
    static void decide(Throwable thrown, boolean rollBack) {
        DECISION.set(new Decision(thrown, rollBack));
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean rollbackOn(Throwable thrown) {
        Decision decision = DECISION.get();
        DECISION.remove();
        if (decision != null && decision.thrown() == thrown) {
            return decision.rollBack();
        }
        return super.rollbackOn(thrown) && !JoinedCall.willUndo(thrown);
    }
}
