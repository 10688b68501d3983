package dev.semel.spring.internal.boot;

import dev.semel.Listener;
import dev.semel.Semel;
import dev.semel.id.Snowflake;
import dev.semel.id.SnowflakeLayout;
import dev.semel.jdbc.Outbox;
import dev.semel.spring.Idempotent;
import dev.semel.spring.JsonCodecs;
import dev.semel.spring.internal.advice.AnnotatedBeanInspector;
import dev.semel.spring.internal.advice.IdempotentAdvisor;
import dev.semel.spring.internal.durable.DurableLifecycle;
import dev.semel.spring.internal.durable.DurableMethods;
import dev.semel.spring.internal.method.CallerBinder;
import dev.semel.spring.internal.method.DefinedMethods;
import dev.semel.spring.internal.method.SemelBeans;
import dev.semel.spring.internal.result.LazyMapperCodecs;
import dev.semel.spring.internal.tenant.TenantDatabases;
import dev.semel.spring.internal.tenant.TenantSource;
import dev.semel.spring.internal.tenant.TenantTables;
import dev.semel.spring.internal.tx.StepTransactions;
import dev.semel.store.Store;
import io.micrometer.observation.ObservationRegistry;
import java.util.Optional;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.ConfigurationPropertiesBindHandlerAdvisor;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;
import org.springframework.core.type.AnnotationMetadata;

/**
 * Creates the store, the engine, and the advice behind {@link Idempotent}. Each bean depends on the one before it, so
 * they are destroyed in the right order: annotated beans, Semel, the store, the connections. Users rely on this class's
 * name and package.
 */
@AutoConfiguration
@EnableConfigurationProperties(SemelProperties.class)
@Import({
    SemelAutoConfiguration.AutoProxying.class,
    HealthConfiguration.class,
    MetricsConfiguration.class,
    WebConfiguration.class,
    OutboxConfiguration.class,
    KafkaConfiguration.class
})
public final class SemelAutoConfiguration {

    /** Runs after Flyway and Liquibase, which may create the tables, and which refuse a schema that is not empty. */
    @Bean
    @ConditionalOnMissingBean
    @DependsOnDatabaseInitialization
    Store semelStore(SemelProperties properties, ConfigurableListableBeanFactory beans) {
        return new StoreFactory(properties, beans, "semelStore").open();
    }

    @Bean
    TenantSource semelTenants(ConfigurableListableBeanFactory beans) {
        return new TenantSource(beans);
    }

    @Bean
    TenantDatabases semelDatabases(
            Store store, TenantSource tenants, SemelProperties properties, ConfigurableListableBeanFactory beans) {
        StoreFactory stores = new StoreFactory(properties, beans, "semelDatabases");
        stores.checkRouting(tenants);
        TenantDatabases databases = new TenantDatabases(beans, tenants, stores.dataSourceOf(store));
        if (databases.isOnePerTenant() && beans.getBeanNamesForType(Outbox.class, true, false).length > 0) {
            throw new StoreSetupException(
                    "The outbox is one table in the store's database, but each tenant has a database of its own. No"
                            + " relay would send the messages that are written there.",
                    "Turn semel.outbox.enabled off, and send from a leased method or an outside step.");
        }
        return databases;
    }

    @Bean
    TenantTables semelTenantTables(
            TenantDatabases databases, SemelProperties properties, ConfigurableListableBeanFactory beans) {
        return new TenantTables(
                databases,
                new StoreFactory(properties, beans, "semelTenantTables")::jdbcOn,
                properties.sweepInterval());
    }

    @Bean
    Semel semel(
            Store store,
            TenantDatabases databases,
            TenantSource tenants,
            SemelProperties properties,
            ObjectProvider<Listener> listeners) {
        Semel.Builder semel = Semel.builder(databases.guard(store))
                .allowKeyChange(properties.allowKeyChange())
                .namespace(properties.namespace())
                .lease(properties.lease())
                .storeTimeout(properties.storeTimeout())
                .sweepInterval(properties.sweepInterval())
                .maxInFlight(properties.maxInFlight())
                .durableThreads(properties.durable().threads());
        Optional.ofNullable(tenants.context()).ifPresent(semel::callContext);
        listeners.orderedStream().forEach(semel::listener);
        Semel built = semel.build();
        built.pauseDurableWork();
        return built;
    }

    @Bean
    @Lazy(false)
    DurableLifecycle semelDurableLifecycle(Semel semel, ApplicationContext context) {
        return new DurableLifecycle(semel, context);
    }

    @Bean
    DefinedMethods semelCalls() {
        return new DefinedMethods();
    }

    @Bean
    @ConditionalOnMissingBean
    JsonCodecs semelJsonCodecs(BeanFactory beans) {
        return LazyMapperCodecs.codecs(beans);
    }

    /** Is never lazy, so that an application without a store fails at start-up. */
    @Bean
    @Lazy(false)
    SemelBeans semelBeans(
            Semel semel,
            TenantSource tenants,
            TenantDatabases databases,
            TenantTables tenantTables,
            DefinedMethods definedMethods,
            JsonCodecs codecs,
            SemelProperties properties,
            ConfigurableListableBeanFactory beans) {
        return new SemelBeans(
                semel,
                tenants,
                databases,
                tenantTables,
                new StepTransactions(databases.allReachingStore(), beans),
                new CallerBinder(semel, tenants, HttpSettings.rules(properties.http()), beans),
                definedMethods,
                new DurableMethods(properties.durable().limits(), tenants, beans.getBeanClassLoader()),
                codecs,
                beans.getBeanProvider(ObservationRegistry.class).getIfUnique(() -> ObservationRegistry.NOOP),
                properties.retention());
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static IdempotentAdvisor semelAdvisor(ConfigurableListableBeanFactory beans) {
        return new IdempotentAdvisor(beans);
    }

    @Bean
    @Lazy(false)
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static AnnotatedBeanInspector semelMethodInspector(
            ConfigurableListableBeanFactory beans, IdempotentAdvisor methods) {
        return new AnnotatedBeanInspector(beans, methods);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static ConfigurationPropertiesBindHandlerAdvisor semelPropertyChecks() {
        return PropertyChecks::new;
    }

    /** Is lazy, because creating it leases a worker slot. */
    @Bean
    @Lazy
    @ConditionalOnMissingBean
    Snowflake semelSnowflake(Store store, SemelProperties properties) {
        SemelProperties.Id id = properties.id();
        SnowflakeLayout layout = switch (id.layout()) {
            case CLASSIC -> SnowflakeLayout.classic();
            case JAVASCRIPT -> SnowflakeLayout.javaScript();
            case TWITTER -> SnowflakeLayout.twitter();
            case DISCORD -> SnowflakeLayout.discord();
        };
        return Snowflake.builder(store)
                .namespace(properties.namespace())
                .layout(id.epoch() == null ? layout : layout.withEpoch(id.epoch()))
                .dataCentre(id.dataCentre())
                .slots(id.slots())
                .build();
    }

    /** Boot registers no proxy creator for JDK proxies unless AspectJ is present. */
    static final class AutoProxying implements ImportBeanDefinitionRegistrar {
        @Override
        public void registerBeanDefinitions(AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
            AopConfigUtils.registerAutoProxyCreatorIfNecessary(registry);
        }
    }
}
