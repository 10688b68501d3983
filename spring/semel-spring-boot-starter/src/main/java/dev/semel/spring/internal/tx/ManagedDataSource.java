package dev.semel.spring.internal.tx;

import dev.semel.spring.internal.Libraries;
import dev.semel.spring.internal.tenant.DataSourceRouter;
import java.util.Objects;
import java.util.Optional;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHandle;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.SimpleConnectionHandle;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.support.ResourceTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Tells whether a transaction manager's transactions are on the store's database. */
final class ManagedDataSource {

    private ManagedDataSource() {}

    /**
     * Checks that the manager opens its transactions on this data source, or on one that routes to it.
     *
     * @return the data source under which the manager binds its connections
     * @throws IllegalStateException if it does not, or is of a kind that does not say
     */
    static DataSource check(@Nullable TransactionManager manager, DataSource dataSource) {
        Object managed = resourceOf(manager);
        if (!Libraries.SPRING_JDBC || !(managed instanceof DataSource own && leadsTo(own, dataSource))) {
            throw new IllegalStateException("Its transaction manager, a "
                    + (manager == null ? null : manager.getClass().getSimpleName())
                    + ", does not manage the DataSource of Semel's store, so the record could not commit with the"
                    + " writes. Use that DataSource's JDBC or JPA transaction manager, or set semel.jdbc.data-source");
        }
        return own;
    }

    /** Returns the router that this thread's transaction is on, if it can reach the store's database. */
    static Optional<DataSourceRouter> routerInUse(DataSource store) {
        return TransactionSynchronizationManager.hasResource(store)
                ? Optional.empty()
                : TransactionSynchronizationManager.getResourceMap().keySet().stream()
                        .filter(DataSource.class::isInstance)
                        .flatMap(bound -> DataSourceRouter.behind((DataSource) bound).stream())
                        .filter(router -> router.reaches(store))
                        .findFirst();
    }

    private static boolean leadsTo(DataSource managed, DataSource store) {
        return behindProxy(store).equals(managed)
                || DataSourceRouter.behind(managed)
                        .filter(router -> router.reaches(store))
                        .isPresent();
    }

    /** Returns the data source under which Spring binds connections to the thread. */
    static DataSource behindProxy(DataSource dataSource) {
        return dataSource instanceof TransactionAwareDataSourceProxy proxy
                ? Objects.requireNonNull(proxy.getTargetDataSource())
                : dataSource;
    }

    /**
     * Returns whether this thread has a transaction on a data source. In another manager's transaction, a query
     * also binds a connection, but nobody commits that connection.
     */
    static boolean hasTransaction(DataSource dataSource) {
        if (!TransactionSynchronizationManager.isActualTransactionActive()
                || !(TransactionSynchronizationManager.getResource(dataSource) instanceof ConnectionHolder holder)) {
            return false;
        }
        ConnectionHandle handle = holder.getConnectionHandle();
        if (handle != null && !(handle instanceof SimpleConnectionHandle)) {
            // The connection belongs to a JPA transaction.
            return true;
        }
        TransactionTemplate mandatory = new TransactionTemplate(new DataSourceTransactionManager(dataSource));
        mandatory.setPropagationBehavior(TransactionDefinition.PROPAGATION_MANDATORY);
        try {
            return Boolean.TRUE.equals(mandatory.execute(status -> true));
        } catch (IllegalTransactionStateException e) {
            return false;
        }
    }

    /** Returns the connection of this thread's transaction. */
    static ConnectionHolder boundTo(DataSource dataSource) {
        if (TransactionSynchronizationManager.getResource(dataSource) instanceof ConnectionHolder holder) {
            return holder;
        }
        throw new IllegalStateException("The transaction manager did not share its JDBC connection, so Semel cannot"
                + " write its record in this transaction. With JPA, set a JpaDialect that gives the connection");
    }

    private static @Nullable Object resourceOf(@Nullable TransactionManager manager) {
        if (Libraries.JPA && manager instanceof JpaTransactionManager jpa) {
            return jpa.getDataSource();
        }
        return manager instanceof ResourceTransactionManager resource ? resource.getResourceFactory() : null;
    }
}
