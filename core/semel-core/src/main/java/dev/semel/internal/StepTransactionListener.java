package dev.semel.internal;

import dev.semel.TransactionalWork;

/**
 * Hears about the transaction of a database step, on the work's thread. The step's work implements it when a framework
 * must act outside that transaction. Neither method is called for a step that is replayed.
 */
public interface StepTransactionListener {

    /** How a step's transaction ended. */
    enum Ending {
        COMMITTED,
        ROLLED_BACK,
        UNKNOWN
    }

    /** Returns the work's own listener, or one that does nothing. */
    static StepTransactionListener of(TransactionalWork<?, ?> work) {
        return work instanceof StepTransactionListener listener ? listener : new StepTransactionListener() {};
    }

    /** Is called before the step borrows its connection. It must not throw. */
    default void beforeTransaction() {}

    /**
     * Is called once the connection has been given back, even if the work never ran. What it throws reaches the code
     * that ran the step, and does not change the step's record.
     */
    default void afterTransaction(Ending ending) {}
}
