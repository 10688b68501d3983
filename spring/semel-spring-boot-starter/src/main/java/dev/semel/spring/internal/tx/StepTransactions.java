package dev.semel.spring.internal.tx;

import dev.semel.TransactionalWork;
import dev.semel.spring.internal.Libraries;
import java.util.List;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.util.function.SingletonSupplier;

/** Lets the application's Spring code write in the transactions of database steps. */
public final class StepTransactions {
    private final List<DataSource> dataSources;

    /** Is found at the first step, since a factory may depend on a bean that has annotated methods. */
    private final SingletonSupplier<List<Supplier<StepParticipant>>> persistenceUnits;

    /** @param reachingStore each data source that leads to the store's database */
    public StepTransactions(List<DataSource> reachingStore, ListableBeanFactory beans) {
        dataSources = Libraries.SPRING_JDBC
                ? reachingStore.stream()
                        .map(ManagedDataSource::behindProxy)
                        .distinct()
                        .toList()
                : List.of();
        persistenceUnits = SingletonSupplier.of(
                () -> Libraries.JPA && Libraries.HIBERNATE ? PersistenceUnit.allOn(dataSources, beans) : List.of());
    }

    /** Returns work for one run of a step or an undo, during which Spring sees the step's transaction as its own. */
    public <R extends @Nullable Object, X extends Exception> TransactionalWork<R, X> around(
            TransactionalWork<R, X> work) {
        if (dataSources.isEmpty()) {
            return work;
        }
        return new StepTransaction<>(
                dataSources,
                persistenceUnits.obtain().stream().map(Supplier::get).toList(),
                work);
    }
}
