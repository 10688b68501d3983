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
    private static final Method CHOOSE = chooseMethod();

    /** The router that this data source is or wraps, if any. */
    public static Optional<DataSourceRouter> behind(DataSource dataSource) {
        try {
            return dataSource.isWrapperFor(AbstractRoutingDataSource.class)
                    ? Optional.of(new DataSourceRouter(dataSource, dataSource.unwrap(AbstractRoutingDataSource.class)))
                    : Optional.empty();
        } catch (SQLException | RuntimeException cannotUnwrap) {
            return Optional.empty();
        }
    }

    /** The database of a thread without a tenant: the default target, or else what is chosen for this thread. */
    public Optional<DataSource> home() {
        return Optional.ofNullable(routing.getResolvedDefaultDataSource()).or(this::chosen);
    }

    /** Whether this is one of the databases that it chooses among. */
    public boolean reaches(DataSource database) {
        return database.equals(outer) || targets().anyMatch(database::equals);
    }

    /**
     * Checks that this thread's writes go to the store's database.
     *
     * @param what names the work that is refused otherwise
     */
    public void checkChooses(DataSource store, String what) {
        if (!chosen().equals(store.equals(outer) ? home() : Optional.of(store))) {
            throw new IllegalStateException(what + " was refused, because it belongs in the database of Semel's store,"
                    + " and the routing DataSource chooses another database for this thread. For a tenant's own"
                    + " database, use a @Transactional @Idempotent method");
        }
    }

    /** Its databases, apart from that of the store. */
    List<DataSource> others(DataSource store) {
        return targets().filter(target -> !target.equals(store)).distinct().toList();
    }

    private Stream<DataSource> targets() {
        return Stream.concat(home().stream(), routing.getResolvedDataSources().values().stream());
    }

    private Optional<DataSource> chosen() {
        try {
            return Optional.ofNullable((DataSource) ReflectionUtils.invokeMethod(CHOOSE, routing));
        } catch (RuntimeException noTenant) {
            return Optional.empty();
        }
    }

    private static Method chooseMethod() {
        Method method = Objects.requireNonNull(
                ReflectionUtils.findMethod(AbstractRoutingDataSource.class, "determineTargetDataSource"));
        ReflectionUtils.makeAccessible(method);
        return method;
    }
}
