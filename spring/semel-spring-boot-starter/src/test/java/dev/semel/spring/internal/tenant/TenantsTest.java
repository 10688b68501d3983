package dev.semel.spring.internal.tenant;

import static dev.semel.spring.internal.tenant.TenantShop.TENANT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.semel.Call;
import dev.semel.CallContext;
import dev.semel.Codec;
import dev.semel.Doubt;
import dev.semel.KeyReusedException;
import dev.semel.Resolution;
import dev.semel.Resolver;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.Step;
import dev.semel.TransactionalOperation;
import dev.semel.jdbc.OutboxMessage;
import dev.semel.spring.Browser;
import dev.semel.spring.Contexts;
import dev.semel.spring.CurrentCall;
import dev.semel.spring.Idempotent;
import dev.semel.spring.Runs;
import dev.semel.spring.TransactionalOutbox;
import dev.semel.spring.WebApp;
import dev.semel.spring.internal.tx.TransactionalTest;
import jakarta.persistence.EntityManagerFactory;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Tenants outside the web layer: resolvers, Hibernate, and a routing data source. */
class TenantsTest {
    private final String key = Runs.newKey();
    private final DataSource home = newDatabase();
    private final DataSource acme = newDatabase();

    private static DataSource newDatabase() {
        DataSource database = new DriverManagerDataSource(Contexts.newH2() + ";DB_CLOSE_DELAY=-1");
        new JdbcTemplate(database).execute("CREATE TABLE sale (id varchar(80))");
        return database;
    }

    static class Asked {
        @Idempotent(name = "asked", key = "#key", resolver = "findOrder", settle = "0s")
        public String order(String key) {
            Runs.count(TENANT.get() + key);
            throw new IllegalStateException("saved, but not confirmed");
        }
    }

    static class FindOrder {
        @Bean
        Resolver<String> findOrder() {
            return inquiry ->
                    Runs.of(TENANT.get() + inquiry.key()) > 0 ? Resolution.happened("found") : Resolution.notHappened();
        }

        @Bean
        Step.Outside<String> send(Resolver<String> findOrder) {
            return Step.outside("send", Codec.string()).whenInDoubt(Doubt.ask(findOrder));
        }
    }

    static class AskedInAStep {
        @Idempotent(name = "asked-step", key = "#key", steps = "send")
        public void order(String key) {}
    }

    static class Sales {
        @Autowired
        JdbcTemplate jdbc;

        @Transactional
        @Idempotent(name = "sell", key = "#key")
        public int sell(String key) {
            return jdbc.update("INSERT INTO sale VALUES (?)", key);
        }

        @Transactional
        @Idempotent(name = "brief", key = "#key", retention = "1ms")
        public void brief(String key) {}
    }

    static class Announcer {
        @Autowired
        TransactionalOutbox outbox;

        @Transactional
        public boolean announce() {
            outbox.send(OutboxMessage.of("sales", null, "sold"));
            return true;
        }
    }

    static class Stepped {
        static final Step.Database<Integer> SAVE =
                Step.database("save", Codec.of(number -> new byte[] {number.byteValue()}, bytes -> (int) bytes[0]));

        @Autowired
        JdbcTemplate jdbc;

        @Idempotent(name = "stepped", key = "#key", steps = "save")
        public int sell(String key, boolean fails) {
            return CurrentCall.run(SAVE, connection -> {
                int rows = jdbc.update("INSERT INTO sale VALUES (?)", key);
                if (fails) {
                    throw new IllegalStateException("late");
                }
                return rows;
            });
        }
    }

    @Test
    void restoresTheTenantForTheSweepsResolver() {
        Contexts.inMemory(Asked.class, FindOrder.class, TenantShop.WithContext.class)
                .withPropertyValues("semel.sweep-interval=20ms")
                .run(context -> {
                    Asked orders = context.getBean(Asked.class);
                    assertThatThrownBy(() -> TenantShop.as("acme", () -> orders.order(key)))
                            .hasMessageContaining("not confirmed");

                    await().atMost(Duration.ofMinutes(1))
                            .until(() -> context.getBean(Semel.class)
                                    .records()
                                    .list(State.IN_DOUBT, null, 10)
                                    .items()
                                    .isEmpty());

                    assertThat(TenantShop.as("acme", () -> orders.order(key))).isEqualTo("found");
                    assertThat(Runs.of("acme" + key)).isOne();
                });
    }

    @ParameterizedTest
    @ValueSource(classes = {Asked.class, AskedInAStep.class})
    void refusesAResolverWhereOnlyHibernateKnowsTheTenant(Class<?> orders) {
        ApplicationContextRunner runner = Contexts.inMemory(orders, FindOrder.class, TenantShop.HibernateTenant.class);

        runner.run(context -> assertThat(Contexts.report(context)).contains("Hibernate", "CallContext.ofTenant"));
        runner.withBean(CallContext.class, () -> CallContext.ofCaller(() -> "ann"))
                .run(context -> assertThat(Contexts.report(context)).contains("CallContext.ofTenant"));
        runner.withUserConfiguration(TenantShop.WithContext.class)
                .run(context -> assertThat(context).hasNotFailed());
    }

    static class Listening {
        @KafkaListener(topics = "orders")
        @Idempotent(name = "heard", key = "#key")
        void hear(String key) {
            Runs.count(TENANT.get() + key);
        }
    }

    @Test
    void handlesOneMessageIdOnceForEachTenant() {
        Contexts.inMemory(Listening.class, TenantShop.WithContext.class).run(context -> {
            for (String tenant : List.of("acme", "globex", "acme")) {
                hear(context.getBean(Listening.class), tenant);
            }

            assertThat(List.of(Runs.of("acme" + key), Runs.of("globex" + key))).containsExactly(1, 1);
        });
    }

    @Test
    void doesNotDropTheMessageOfAnotherTenantThatOnlyHibernateKnows() {
        Contexts.inMemory(Listening.class, TenantShop.HibernateTenant.class).run(context -> {
            Listening listener = context.getBean(Listening.class);
            hear(listener, "acme");
            hear(listener, "acme");

            assertThatThrownBy(() -> hear(listener, "globex")).isInstanceOf(KeyReusedException.class);
            assertThat(Runs.of("acme" + key)).isOne();
        });
    }

    private void hear(Listening listener, String tenant) throws Exception {
        TenantShop.as(tenant, Executors.callable(() -> listener.hear(key)));
    }

    @Test
    void findsAHibernateResolverThatIsNoBean() {
        LocalContainerEntityManagerFactoryBean factory = TransactionalTest.WithJpa.entities(home);
        factory.getJpaPropertyMap().put("hibernate.tenant_identifier_resolver", new TenantShop.HibernateTenant());
        factory.afterPropertiesSet();

        Contexts.inMemory(Asked.class, FindOrder.class)
                .withBean(EntityManagerFactory.class, factory::getObject)
                .run(context -> assertThat(Contexts.report(context)).contains("Hibernate"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"jdbc", "memory"})
    void refusesARoutingDataSourceThatNothingExplains(String store) {
        routed(home)
                .withPropertyValues("semel.store=" + store)
                .run(context -> assertThat(Contexts.report(context)).contains("CallContext", "semel.jdbc.data-source"));
    }

    @Test
    void refusesARoutingDataSourceWithNoDatabaseForSemelItself() {
        routed(null, TenantShop.WithContext.class)
                .run(context -> assertThat(Contexts.report(context)).contains("default target"));
    }

    @Test
    void commitsATransactionalCallInItsTenantsDatabase() {
        routed(home, TenantShop.WithContext.class, Sales.class).run(context -> {
            Sales sales = context.getBean(Sales.class);
            TenantShop.as("acme", () -> sales.sell(key) + sales.sell(key));

            assertThat(List.of(rows(acme, "sale"), rows(home, "sale"))).containsExactly(1, 0);
        });
    }

    @RestController
    record Till(JdbcTemplate jdbc) {
        @PostMapping("/sales")
        String sell() {
            return "sold " + jdbc.update("INSERT INTO sale VALUES ('a')");
        }
    }

    @Test
    void commitsATransactionalPathInItsTenantsDatabaseOnceTheStatusRouteIsOff() {
        assertThatThrownBy(() -> till(true).close()).hasStackTraceContaining("semel.http.status-route=false");

        try (WebApp app = till(false)) {
            Browser client = app.client(Map.of("X-Tenant", "acme"));

            assertThat(Browser.summary(client.post("/sales", key, "{}"))).isEqualTo("200");
            assertThat(Browser.summary(client.post("/sales", key, "{}"))).isEqualTo("200 replayed");
            assertThat(List.of(rows(acme, "sale"), rows(acme, "semel_records"), rows(home, "sale")))
                    .containsExactly(1, 1, 0);
        }
    }

    private WebApp till(boolean statusRoute) {
        return WebApp.start(
                List.of(
                        "semel.http.paths[0].pattern=/sales",
                        "semel.http.paths[0].guarantee=transactional",
                        "semel.http.status-route=" + statusRoute),
                context -> context.registerBean(DataSource.class, () -> router(home)),
                Till.class,
                TenantShop.Orders.class,
                TenantShop.WithContext.class);
    }

    @Test
    void purgesEachTenantsDatabase() {
        routed(home, TenantShop.WithContext.class, Sales.class)
                .withPropertyValues("semel.sweep-interval=10ms")
                .run(context -> {
                    Sales sales = context.getBean(Sales.class);
                    TenantShop.as("acme", () -> {
                        sales.brief(key);
                        return sales.sell(key);
                    });

                    await().atMost(Duration.ofMinutes(1)).until(() -> rows(acme, "semel_records") == 1);
                });
    }

    @Test
    void refusesTheOutboxWhereEachTenantHasADatabase() {
        routed(home, TenantShop.WithContext.class)
                .withPropertyValues("semel.outbox.enabled=true", "semel.outbox.relay=false")
                .run(context -> assertThat(Contexts.report(context)).contains("outbox", "tenant"));
    }

    @Test
    void refusesADatabaseStepWhereEachTenantHasADatabase() {
        routed(home, TenantShop.WithContext.class, Stepped.class)
                .withBean("save", Step.class, () -> Stepped.SAVE)
                .run(context -> assertThat(Contexts.report(context)).contains("database step", "tenant"));
    }

    @Test
    void opensNoTransactionOfItsOwnForATenantWithAnotherDatabase() {
        routed(home, TenantShop.WithContext.class).run(context -> {
            TransactionalOperation<String> sell = context.getBean(Semel.class)
                    .transactional("sell", Codec.string())
                    .build();

            assertThatThrownBy(() -> TenantShop.as(
                            "acme",
                            () -> sell.run(
                                    Call.of(key),
                                    connection -> ""
                                            + connection.createStatement().execute("INSERT INTO sale VALUES ('a')"))))
                    .hasMessageContaining("another database");
            assertThat(rows(home, "sale")).isZero();
        });
    }

    @Test
    void joinsTheRoutersTransactionsOnItsNamedWritableTarget() {
        withNamedTarget().run(context -> {
            Stepped stepped = context.getBean(Stepped.class);
            assertThatThrownBy(() -> stepped.sell("undone", true)).hasMessage("late");
            for (int i = 0; i < 2; i++) {
                context.getBean(Sales.class).sell(key);
                stepped.sell(key, false);
            }
            context.getBean(Announcer.class).announce();

            assertThat(List.of(rows(home, "sale"), rows(home, "semel_outbox"))).containsExactly(2, 1);
        });
    }

    @Test
    void refusesStepsAndMessagesWhileTheRouterChoosesAnotherTarget() {
        withNamedTarget().run(context -> {
            assertThatThrownBy(() -> TenantShop.as(
                            "acme", () -> context.getBean(Stepped.class).sell(key, false)))
                    .hasMessageContaining("another database");
            assertThatThrownBy(() -> TenantShop.as("acme", context.getBean(Announcer.class)::announce))
                    .hasMessageContaining("another database");

            assertThat(rows(home, "sale") + rows(acme, "sale")).isZero();
        });
    }

    private ApplicationContextRunner withNamedTarget() {
        return routed(home, Sales.class, Stepped.class, Announcer.class)
                .withBean("writer", DataSource.class, () -> home)
                .withBean("save", Step.class, () -> Stepped.SAVE)
                .withPropertyValues(
                        "semel.jdbc.data-source=writer", "semel.outbox.enabled=true", "semel.outbox.relay=false");
    }

    private DataSource router(DataSource fallback) {
        AbstractRoutingDataSource router = new AbstractRoutingDataSource() {
            @Override
            protected Object determineCurrentLookupKey() {
                return TENANT.get();
            }
        };
        router.setTargetDataSources(new HashMap<>(Map.of("acme", acme)));
        if (fallback != null) {
            router.setDefaultTargetDataSource(fallback);
        }
        router.afterPropertiesSet();
        return new LazyConnectionDataSourceProxy(router);
    }

    private ApplicationContextRunner routed(DataSource fallback, Class<?>... beans) {
        return Contexts.runner("DataSourceTransactionManager", "Transaction", "JdbcTemplate")
                .withPropertyValues("semel.store-timeout=30s")
                .withBean("routing", DataSource.class, () -> router(fallback), bean -> bean.setPrimary(true))
                .withUserConfiguration(beans);
    }

    private static int rows(DataSource database, String table) {
        return new JdbcTemplate(database).queryForObject("SELECT count(*) FROM " + table, int.class);
    }
}
