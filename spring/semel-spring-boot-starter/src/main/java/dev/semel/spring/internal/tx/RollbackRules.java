package dev.semel.spring.internal.tx;

import org.springframework.transaction.interceptor.DelegatingTransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttribute;

/** A method's rollback rules, overruled where a {@link JoinedCall} knows better what an exception has left behind. */
final class RollbackRules extends DelegatingTransactionAttribute {
    private static final ThreadLocal<Verdict> VERDICT = new ThreadLocal<>();

    private record Verdict(Throwable thrown, boolean rollBack) {}

    RollbackRules(TransactionAttribute rules) {
        super(rules);
    }

    /** Decides for the next transaction advice on this thread, if this is the exception that reaches it. */
    static void decide(Throwable thrown, boolean rollBack) {
        VERDICT.set(new Verdict(thrown, rollBack));
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean rollbackOn(Throwable thrown) {
        Verdict verdict = VERDICT.get();
        VERDICT.remove();
        if (verdict != null && verdict.thrown() == thrown) {
            return verdict.rollBack();
        }
        return super.rollbackOn(thrown) && !JoinedCall.willUndo(thrown);
    }
}
