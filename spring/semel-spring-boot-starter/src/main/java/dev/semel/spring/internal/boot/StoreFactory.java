package dev.semel.spring.internal.boot;

import dev.semel.internal.StoreTimeouts;
import dev.semel.jdbc.Dialect;
import dev.semel.jdbc.JdbcStore;
import dev.semel.spring.internal.tenant.TenantDatabases;
import dev.semel.spring.internal.tenant.TenantSource;
import dev.semel.store.MemoryStore;
import dev.semel.store.Store;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.NamedBeanHolder;
import org.springframework.util.ClassUtils;

/**
 * Opens the store that the properties choose.
 *
 * @param dependent the bean that is being made, which must be destroyed before the connections that it uses
 */
record StoreFactory(SemelProperties properties, ConfigurableListableBeanFactory beans, String dependent) {
    private static final Logger log = LoggerFactory.getLogger(StoreFactory.class);

    Store open() {
        return switch (properties.store()) {
            case JDBC -> jdbc();
            case REDIS -> redis();
            case MEMORY -> {
                log.warn("semel.store=memory: records are lost on restart and other nodes do not see them");
                yield MemoryStore.create();
            }
        };
    }

    /** Returns the database whose transactions the store can join. For a wrapped store, the properties name it. */
    @Nullable
    DataSource dataSourceOf(Store store) {
        if (store instanceof JdbcStore jdbc) {
            return jdbc.dataSource();
        }
        return store.transactions().isPresent() ? ownDatabase() : null;
    }

    /** Returns the primary or only bean of a type, and has it destroyed after {@link #dependent}. */
    <T> T use(Class<T> type) {
        NamedBeanHolder<T> bean = beans.resolveNamedBean(type);
        beans.registerDependentBean(bean.getBeanName(), dependent);
        return bean.getBeanInstance();
    }

    boolean has(Class<?> type) {
        return BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, type).length > 0;
    }

    private Store jdbc() {
        JdbcStore store = jdbcOn(ownDatabase());
        // Boot starts an H2 in memory by itself when it finds the driver and no URL.
        if (isInMemory(store)) {
            log.warn("Semel's database is in memory, so a restart forgets every key. Use it only for tests");
        }
        return store;
    }

    private static boolean isInMemory(JdbcStore store) {
        if (store.dialect() != Dialect.H2 && store.dialect() != Dialect.SQLITE) {
            return false;
        }
        try (Connection connection = store.dataSource().getConnection()) {
            return String.valueOf(connection.getMetaData().getURL()).matches("(?s).*(:mem:|:memory:|mode=memory).*");
        } catch (SQLException e) {
            log.debug("Could not tell where the database is", e);
            return false;
        }
    }

    /** Opens a store with the application's settings on any database. */
    JdbcStore jdbcOn(DataSource database) {
        JdbcStore.Builder store = JdbcStore.builder(database)
                .tablePrefix(properties.jdbc().tablePrefix())
                .createSchema(properties.jdbc().createSchema())
                .allowLoss(properties.allowLoss())
                .assumeDurable(properties.assumeDurable());
        StoreTimeouts.forSql(properties.storeTimeout()).ifPresent(store::timeout);
        return store.build();
    }

    /** Refuses a routing data source unless the application has said what it routes by. */
    void checkRouting(TenantSource tenants) {
        String named = properties.jdbc().dataSource();
        if (!tenants.hasTenantContext()
                && TenantDatabases.hasRouter(beans)
                && (named == null || TenantDatabases.routes(beans.getBean(named, DataSource.class)))) {
            throw new StoreSetupException(
                    "The application has a routing DataSource, and Semel cannot tell what it routes by.",
                    "If by tenant, add a bean such as CallContext.ofTenant(TENANT::get, TENANT::set). If only between a"
                            + " primary and its replicas, set semel.jdbc.data-source to the name of the writable"
                            + " target's bean.");
        }
    }

    private DataSource ownDatabase() {
        return TenantDatabases.defaultTargetOf(dataSource())
                .orElseThrow(() -> new StoreSetupException(
                        "Semel needs one database for itself, and the routing DataSource has no default target.",
                        "Give it one, or set semel.jdbc.data-source to the name of one target's bean."));
    }

    private DataSource dataSource() {
        String name = properties.jdbc().dataSource();
        if (name != null) {
            beans.registerDependentBean(name, dependent);
            return beans.getBean(name, DataSource.class);
        }
        if (!has(DataSource.class)) {
            throw new StoreSetupException(
                    "Semel has nowhere to keep its records: the application has no DataSource.",
                    "Add a database (spring-boot-starter-jdbc, a driver and spring.datasource.url), or set"
                            + " semel.store=redis. Only for tests, there is semel.store=memory, which forgets every key"
                            + " on restart.");
        }
        if (beans.getBeanProvider(DataSource.class).getIfUnique() == null) {
            throw new StoreSetupException(
                    "Semel cannot tell which DataSource to use: there are several, and none is primary.",
                    "Set semel.jdbc.data-source to the name of one.");
        }
        return use(DataSource.class);
    }

    private Store redis() {
        if (!ClassUtils.isPresent("io.lettuce.core.RedisURI", StoreFactory.class.getClassLoader())) {
            throw new StoreSetupException(
                    "semel.store is redis, but the application does not have Lettuce.",
                    "Add spring-boot-starter-data-redis, or add io.lettuce:lettuce-core and set semel.redis.url.");
        }
        return RedisStoreFactory.open(this);
    }
}
