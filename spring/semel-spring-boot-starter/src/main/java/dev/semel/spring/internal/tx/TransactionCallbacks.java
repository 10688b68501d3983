package dev.semel.spring.internal.tx;

import java.util.ArrayList;
import java.util.List;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionSynchronizationUtils;

/** The synchronizations that this thread's transaction had at one moment, including transactional event listeners. */
record TransactionCallbacks(List<TransactionSynchronization> all) {

    static TransactionCallbacks registered() {
        return new TransactionCallbacks(TransactionSynchronizationManager.getSynchronizations());
    }

    /** Tells the callbacks that were registered later that their work was rolled back, and removes them. */
    void rollBackLaterOnes() {
        List<TransactionSynchronization> later = new ArrayList<>(registered().all());
        later.removeAll(all);
        if (later.isEmpty()) {
            return;
        }
        replaceWith(later);
        TransactionSynchronizationUtils.triggerBeforeCompletion();
        replaceWith(all);
        TransactionSynchronizationUtils.invokeAfterCompletion(later, TransactionSynchronization.STATUS_ROLLED_BACK);
    }

    static void replaceWith(List<TransactionSynchronization> callbacks) {
        TransactionSynchronizationManager.clearSynchronization();
        TransactionSynchronizationManager.initSynchronization();
        callbacks.forEach(TransactionSynchronizationManager::registerSynchronization);
    }
}
