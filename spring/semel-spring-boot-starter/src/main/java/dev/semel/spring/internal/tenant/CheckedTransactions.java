package dev.semel.spring.internal.tenant;

import dev.semel.store.Store;
import dev.semel.store.Transaction;
import dev.semel.store.Transactions;
import java.sql.Connection;
import java.util.Optional;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.framework.ProxyFactory;

/** A store's transactions, with a check on the calling thread before one is opened. */
record CheckedTransactions(Transactions transactions, Runnable check) implements Transactions {

    /** Returns a view of the store that runs the check before it opens a transaction. */
    static Store of(Store store, Runnable check) {
        Optional<Transactions> checked = store.transactions().map(own -> new CheckedTransactions(own, check));
        ProxyFactory view = new ProxyFactory(store);
        view.addAdvice((MethodInterceptor)
                call -> call.getMethod().getName().equals("transactions") ? checked : call.proceed());
        return (Store) view.getProxy(Store.class.getClassLoader());
    }

    @Override
    public Transaction begin() {
        check.run();
        return transactions.begin();
    }

    @Override
    public Transaction join(Connection connection) {
        return transactions.join(connection);
    }

    @Override
    public boolean canRunSteps() {
        return transactions.canRunSteps();
    }
}
