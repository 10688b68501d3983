package dev.semel.spring.internal.tx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.spring.Contexts;
import dev.semel.spring.internal.tenant.TenantShop;
import dev.semel.spring.internal.tx.JpaShop.Parcel;
import dev.semel.tenanted.Invoice;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.hibernate.engine.jdbc.connections.spi.AbstractDataSourceBasedMultiTenantConnectionProviderImpl;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;

class JpaStepTenantsTest {

    @Test
    void aStepWritesItsTenantIntoTheTenantColumn() {
        shop(factory -> factory.setManagedTypes(
                        PersistenceManagedTypes.of(Parcel.class.getName(), Invoice.class.getName())))
                .run(context -> {
                    for (String tenant : List.of("acme", "globex")) {
                        stepAs(tenant, context, () -> entities(context).persist(new Invoice("of " + tenant)));
                    }

                    assertThat(context.getBean(JdbcTemplate.class)
                                    .queryForList("SELECT tenant FROM invoice ORDER BY id", String.class))
                            .containsExactly("acme", "globex");
                });
    }

    @Test
    void aStepFailsRatherThanBypassTheTenantsOwnConnection() {
        shop(factory -> factory.getJpaPropertyMap()
                        .put("hibernate.multi_tenant_connection_provider", new ByTenant(factory.getDataSource())))
                .run(context -> {
                    assertThatThrownBy(() -> stepAs(
                                    "acme", context, () -> entities(context).persist(new Parcel("1", "tea"))))
                            .hasMessageContaining("ransaction");
                    assertThatThrownBy(() -> stepAs(
                                    "acme",
                                    context,
                                    () -> context.getBean(JpaShop.Packing.class).pack("1", "tea")))
                            .hasMessageContaining("ransaction");

                    assertThat(context.getBean(JdbcTemplate.class).queryForList("SELECT * FROM parcel"))
                            .isEmpty();
                });
    }

    private static final class ByTenant extends AbstractDataSourceBasedMultiTenantConnectionProviderImpl<String> {
        private final DataSource dataSource;

        ByTenant(DataSource dataSource) {
            this.dataSource = dataSource;
        }

        @Override
        protected DataSource selectAnyDataSource() {
            return dataSource;
        }

        @Override
        protected DataSource selectDataSource(String tenant) {
            return dataSource;
        }
    }

    private static ApplicationContextRunner shop(Consumer<LocalContainerEntityManagerFactoryBean> setUp) {
        return Contexts.runner("DataSource", "Transaction", "JdbcTemplate")
                .withPropertyValues("spring.datasource.url=" + Contexts.newH2())
                .withUserConfiguration(JpaShop.class, TenantShop.WithContext.class)
                .withBean(BeanPostProcessor.class, () -> new BeanPostProcessor() {
                    @Override
                    public Object postProcessBeforeInitialization(Object bean, String name) {
                        if (bean instanceof LocalContainerEntityManagerFactoryBean factory) {
                            factory.getJpaPropertyMap()
                                    .put("hibernate.tenant_identifier_resolver", new TenantShop.HibernateTenant());
                            setUp.accept(factory);
                        }
                        return bean;
                    }
                });
    }

    private static void stepAs(String tenant, ApplicationContext context, Runnable work) throws Exception {
        TenantShop.as(
                tenant,
                Executors.callable(() -> context.getBean(JpaShop.Checkout.class).run("key", work, () -> {}, () -> {})));
    }

    private static EntityManager entities(ApplicationContext context) {
        return SharedEntityManagerCreator.createSharedEntityManager(context.getBean(EntityManagerFactory.class));
    }
}
