package dev.semel.spring.internal.tenant;

import java.lang.reflect.Method;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.util.ReflectionUtils;

/**
 * A data source that chooses a database for each thread.
 *
 * @param outer what the application uses: the routing data source, or a wrapper around it
 */
public record DataSourceRouter(DataSource outer, AbstractRoutingDataSource routing) {
    private static final Method DETERMINE_TARGET = determineTargetMethod();

    /** Returns the router that this data source is or wraps, if any. */
    public static Optional<DataSourceRouter> behind(DataSource dataSource) {
        try {
            return dataSource.isWrapperFor(AbstractRoutingDataSource.class)
                    ? Optional.of(new DataSourceRouter(dataSource, dataSource.unwrap(AbstractRoutingDataSource.class)))
                    : Optional.empty();
        } catch (SQLException | RuntimeException cannotUnwrap) {
            return Optional.empty();
        }
    }

    /** Returns the default target, or else the target that is chosen for this thread. */
    public Optional<DataSource> defaultTarget() {
        return Optional.ofNullable(routing.getResolvedDefaultDataSource()).or(this::currentTarget);
    }

    /** Returns whether this database is the router itself or one of its targets. */
    public boolean reaches(DataSource database) {
        return database.equals(outer) || targets().anyMatch(database::equals);
    }

    /**
     * Checks that this thread's writes go to the store's database.
     *
     * @param what names the work that is refused otherwise
     */
    public void checkChooses(DataSource store, String what) {
        if (!currentTarget().equals(store.equals(outer) ? defaultTarget() : Optional.of(store))) {
            throw new IllegalStateException(what + " was refused, because it belongs in the database of Semel's store,"
                    + " and the routing DataSource chooses another database for this thread. For a tenant's own"
                    + " database, use a @Transactional @Idempotent method");
        }
    }

    /** Returns its targets, without the store's database. */
    List<DataSource> others(DataSource store) {
        return targets().filter(target -> !target.equals(store)).distinct().toList();
    }

    private Stream<DataSource> targets() {
        return Stream.concat(defaultTarget().stream(), routing.getResolvedDataSources().values().stream());
    }

    private Optional<DataSource> currentTarget() {
        try {
            return Optional.ofNullable((DataSource) ReflectionUtils.invokeMethod(DETERMINE_TARGET, routing));
        } catch (RuntimeException noTenant) {
            return Optional.empty();
        }
    }

    private static Method determineTargetMethod() {
        Method method = Objects.requireNonNull(
                ReflectionUtils.findMethod(AbstractRoutingDataSource.class, "determineTargetDataSource"));
        ReflectionUtils.makeAccessible(method);
        return method;
    }
}
