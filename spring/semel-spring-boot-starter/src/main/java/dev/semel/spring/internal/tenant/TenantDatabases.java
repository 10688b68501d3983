package dev.semel.spring.internal.tenant;

import dev.semel.spring.internal.Libraries;
import dev.semel.store.Store;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;

/**
 * Relates the application's routing data sources, if it has any, to the store. The store's own threads have no tenant,
 * so the store uses one database: the default target, or the one that {@code semel.jdbc.data-source} names.
 */
public final class TenantDatabases {

    private final @Nullable DataSource store;
    private final List<DataSourceRouter> toStore;
    private final List<DataSourceRouter> inUse;
    private final boolean byTenant;

    /** @param store the store's data source, or null if it is not a SQL store */
    public TenantDatabases(ListableBeanFactory beans, TenantSource tenants, @Nullable DataSource store) {
        this.store = store;
        List<DataSourceRouter> routers = store == null ? List.of() : routersIn(beans);
        DataSource primary = routers.isEmpty()
                ? null
                : beans.getBeanProvider(DataSource.class).getIfUnique();
        toStore = routers.stream()
                .filter(router -> store != null && router.reaches(store))
                .toList();
        inUse = routers.stream()
                .filter(router -> toStore.contains(router) || router.outer().equals(primary))
                .toList();
        byTenant = tenants.hasTenantContext();
    }

    public static boolean hasRouter(ListableBeanFactory beans) {
        return !routersIn(beans).isEmpty();
    }

    public static boolean routes(DataSource dataSource) {
        return routerBehind(dataSource).isPresent();
    }

    /** Returns the data source itself or, if it routes, its default target. Returns empty if it has no default. */
    public static Optional<DataSource> defaultTargetOf(DataSource dataSource) {
        return routerBehind(dataSource).map(DataSourceRouter::defaultTarget).orElse(Optional.of(dataSource));
    }

    /** Returns the store's database, or null if it is not a SQL store. */
    public @Nullable DataSource ofStore() {
        return store;
    }

    /** Returns each data source through which the application reaches the store's database. */
    public List<DataSource> allReachingStore() {
        return Stream.concat(Stream.ofNullable(store), toStore.stream().map(router -> router.outer()))
                .distinct()
                .toList();
    }

    /** Returns whether the store's database is one of several that a router chooses among by tenant. */
    public boolean isOnePerTenant() {
        return byTenant && !toStore.isEmpty();
    }

    /** Returns whether a tenant's writes may go to another database than the store's. */
    public boolean mayWriteElsewhere() {
        return byTenant && !inUse.isEmpty();
    }

    /** Returns the tenants' current databases, without the store's. */
    List<DataSource> ofTenants() {
        DataSource own = store;
        return own == null || !byTenant
                ? List.of()
                : toStore.stream()
                        .flatMap(router -> router.others(own).stream())
                        .distinct()
                        .toList();
    }

    /** Wraps the store so that it opens no transaction on a thread whose writes belong in another database. */
    public Store guard(Store unguarded) {
        DataSource own = store;
        return own == null || inUse.isEmpty()
                ? unguarded
                : CheckedTransactions.of(
                        unguarded,
                        () -> inUse.forEach(
                                router -> router.checkChooses(own, "A database step or transactional operation")));
    }

    private static List<DataSourceRouter> routersIn(ListableBeanFactory beans) {
        return beans.getBeanProvider(DataSource.class).stream()
                .flatMap(dataSource -> routerBehind(dataSource).stream())
                .toList();
    }

    private static Optional<DataSourceRouter> routerBehind(DataSource dataSource) {
        return Libraries.SPRING_JDBC ? DataSourceRouter.behind(dataSource) : Optional.empty();
    }
}
