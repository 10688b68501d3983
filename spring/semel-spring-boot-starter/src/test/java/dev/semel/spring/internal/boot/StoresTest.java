package dev.semel.spring.internal.boot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Semel;
import dev.semel.id.Snowflake;
import dev.semel.jdbc.Dialect;
import dev.semel.jdbc.JdbcStore;
import dev.semel.spring.Contexts;
import dev.semel.spring.Idempotent;
import dev.semel.spring.Runs;
import dev.semel.spring.internal.method.LeasedTest;
import dev.semel.store.MemoryStore;
import dev.semel.store.Store;
import dev.semel.testing.Certificate;
import dev.semel.testing.Ports;
import dev.semel.testing.PrivateServer;
import dev.semel.testing.Server;
import dev.semel.testkit.FaultyStore;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.config.DestructionAwareBeanPostProcessor;
import org.springframework.boot.test.context.assertj.AssertableApplicationContext;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

class StoresTest {
    private final String key = Runs.newKey();

    static class Counter {
        @Idempotent(name = "count", key = "#key", retention = "1m")
        public int count(String key) {
            return Runs.count(key);
        }
    }

    @Test
    void failsWithAdviceRatherThanFallingBackToMemory() {
        Contexts.runner()
                .run(context -> assertThat(Contexts.report(context)).contains("no DataSource", "semel.store=redis"));
        Contexts.runner()
                .withPropertyValues("semel.store=redis")
                .run(context -> assertThat(Contexts.report(context)).contains("spring-boot-starter-data-redis"));
    }

    @Test
    void asksWhichOfSeveralDataSourcesToUse() {
        ApplicationContextRunner two = Contexts.runner()
                .withBean("north", DataSource.class, () -> new DriverManagerDataSource(Contexts.newH2()))
                .withBean(
                        "south",
                        DataSource.class,
                        () -> new DriverManagerDataSource(Contexts.newH2() + ";DB_CLOSE_DELAY=-1"));

        two.run(context -> assertThat(Contexts.report(context)).contains("semel.jdbc.data-source"));
        two.withPropertyValues("semel.jdbc.data-source=south", "semel.jdbc.table-prefix=once_")
                .run(context -> assertThat(new JdbcTemplate(context.getBean("south", DataSource.class))
                                .queryForList("SELECT * FROM once_records"))
                        .isEmpty());
    }

    @Test
    void refusesAMisspeltProperty() {
        Contexts.inMemory()
                .withPropertyValues("semel.http.paths[0].patern=/orders")
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("patern"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Flyway", "Liquibase"})
    void opensTheStoreAfterTheMigrationThatCreatesItsTables(String tool, @TempDir Path directory) throws IOException {
        Path script = directory.resolve("V1__semel.sql");
        Files.writeString(script, JdbcStore.schema(Dialect.H2, "semel_"));

        Contexts.on(Contexts.newH2(), tool)
                .withUserConfiguration(Counter.class)
                .withPropertyValues(
                        "semel.jdbc.create-schema=false",
                        "spring.flyway.locations=filesystem:" + directory,
                        "spring.liquibase.analytics-enabled=false",
                        "spring.liquibase.change-log=" + script.toUri())
                .run(this::assertRunsOnce);
    }

    @Test
    void reusesTheApplicationsRedisLoginAndDatabase() {
        try (PrivateServer redis =
                PrivateServer.start(Server.REDIS, "--user", "shop", "on", ">hidden", "~*", "+@all")) {
            onRedis("host=127.0.0.1", "port=" + redis.port(), "username=shop", "password=hidden", "database=3")
                    .run(context -> {
                        assertRunsOnce(context);
                        StringRedisTemplate application = context.getBean(StringRedisTemplate.class);
                        assertThat(application.keys(key + ":*")).isNotEmpty();
                        assertThat(application.getClientList())
                                .allMatch(client -> client.get("user").equals("shop"));
                    });
        }
    }

    @Test
    void reusesTheApplicationsSslBundle(@TempDir Path directory) throws Exception {
        Certificate certificate = Certificate.forLoopbackAddress(directory);
        int port = Ports.free();
        String[] tls = ("--port 0 --tls-auth-clients no --tls-port " + port).split(" ");
        String[] files = {
            "--tls-cert-file",
            certificate.file().toString(),
            "--tls-key-file",
            certificate.key().toString()
        };
        try (PrivateServer redis =
                PrivateServer.startOn(port, Server.REDIS, StringUtils.concatenateStringArrays(tls, files))) {
            onRedis("host=127.0.0.1", "port=" + port, "ssl.bundle=redis")
                    .withPropertyValues("spring.ssl.bundle.pem.redis.truststore.certificate="
                            + certificate.file().toUri())
                    .run(this::assertRunsOnce);
        }
    }

    @Test
    void findsThePrimaryThroughTheApplicationsSentinel() {
        try (PrivateServer sentinel =
                PrivateServer.sentinel("sentinel monitor main 127.0.0.1 " + Server.REDIS.port() + " 1")) {
            onRedis("sentinel.master=main", "sentinel.nodes=127.0.0.1:" + sentinel.port())
                    .run(this::assertRunsOnce);
        }
    }

    @Test
    void usesTheApplicationsCluster() {
        onRedis("cluster.nodes=127.0.0.1:" + Server.REDIS_CLUSTER.port()).run(this::assertRunsOnce);
    }

    @Test
    void usesARedisOfItsOwnByUrl() {
        Contexts.runner()
                .withUserConfiguration(Counter.class)
                .withPropertyValues(
                        "semel.store=redis", "semel.redis.url=" + Server.VALKEY.storeUrl() + "?prefix=" + key)
                .run(this::assertRunsOnce);
    }

    @Test
    void doesNotTakeAFactoryForStaticReplicasToMeanLocalhost() {
        RedisStaticMasterReplicaConfiguration replicas =
                new RedisStaticMasterReplicaConfiguration(Server.REDIS.host(), Server.REDIS.port());
        LettuceConnectionFactory factory = new LettuceConnectionFactory(replicas);
        // Should the check fail, the store is to reach the test's own server rather than the default port.
        factory.getStandaloneConfiguration().setHostName(Server.REDIS.host());
        factory.getStandaloneConfiguration().setPort(Server.REDIS.port());

        Contexts.runner()
                .withBean(LettuceConnectionFactory.class, () -> factory)
                .withPropertyValues("semel.store=redis")
                .run(context -> assertThat(Contexts.report(context)).contains("Set semel.redis.url"));
    }

    @Test
    void closesAnnotatedBeansThenSemelThenTheStoreThenThePool() {
        List<String> closed = new ArrayList<>();
        DestructionAwareBeanPostProcessor watcher = (bean, name) -> closed.add(name);

        Contexts.on(Contexts.newH2())
                .withInitializer(context -> context.getBeanFactory().addBeanPostProcessor(watcher))
                .withBean("counter", Counter.class)
                .run(this::assertRunsOnce);

        assertThat(closed).containsSubsequence("counter", "semel", "semelStore", "dataSource");
    }

    @Test
    void recordsACallThatIsRunningWhenShutdownBegins(@TempDir Path directory) {
        ApplicationContextRunner node = Contexts.on("jdbc:sqlite:" + directory.resolve("shop.db"))
                .withUserConfiguration(LeasedTest.Payments.class, LeasedTest.Beans.class)
                .withPropertyValues("brief=1s");
        DestructionAwareBeanPostProcessor letWorkEnd = (bean, name) -> {
            if (bean instanceof Semel) {
                Runs.gate(key).complete(null);
            }
        };
        node.withInitializer(context -> context.getBeanFactory().addBeanPostProcessor(letWorkEnd))
                .run(context -> {
                    LeasedTest.Payments payments = context.getBean(LeasedTest.Payments.class);
                    new Thread(() -> payments.waited(key)).start();
                    Runs.awaitFirst(key);
                });

        node.run(
                context -> assertThat(context.getBean(LeasedTest.Payments.class).waited(key))
                        .isOne());
    }

    @Test
    void leasesAWorkerSlotOnlyOnceTheGeneratorIsWanted() {
        Contexts.inMemory()
                .withPropertyValues("semel.id.data-centre=3", "semel.id.epoch=2026-01-01T00:00:00Z")
                .run(context -> {
                    assertThat(context.getBeanFactory().containsSingleton("semelSnowflake"))
                            .isFalse();

                    Snowflake ids = context.getBean(Snowflake.class);

                    assertThat(ids.layout().decode(ids.next()).dataCentre()).isEqualTo(3);
                    assertThat(ids.layout().epoch()).isEqualTo("2026-01-01T00:00:00Z");
                });
    }

    @Test
    void isHealthyAsLongAsTheStoreAnswers() {
        FaultyStore store = FaultyStore.around(MemoryStore.create());
        Contexts.runner().withBean(Store.class, () -> store).run(context -> {
            Object indicator = context.getBean("semelHealthIndicator");
            Method health = ClassUtils.getMethod(indicator.getClass().getInterfaces()[0], "health");
            assertThat(health.invoke(indicator)).asString().startsWith("UP");

            store.disconnect();

            assertThat(health.invoke(indicator)).asString().startsWith("DOWN");
        });
    }

    @Test
    void refusesATransactionalPathWhoseManagerIsForAnotherDatabase() {
        web("semel.http.paths[0].pattern=/**", "semel.http.paths[0].guarantee=transactional")
                .withBean(
                        PlatformTransactionManager.class,
                        () -> new JdbcTransactionManager(new DriverManagerDataSource()))
                .run(context ->
                        assertThat(context).getFailure().hasMessageContaining("does not manage the DataSource"));
    }

    @ParameterizedTest
    @CsvSource({
        "semel.http.paths[0].retention=3600, needs a unit",
        "semel.lease=30, needs a unit",
        "semel.http.paths[0].guarantee=none, A form needs a guarantee",
        "semel.http.enabled=false, take the forms out"
    })
    void refusesASettingThatWouldQuietlyProtectLess(String setting, String advice) {
        web("semel.http.paths[0].pattern=/checkout", "semel.http.paths[0].form=true", setting)
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining(advice));
    }

    @Test
    void keepsTheFilterAfterSpringSecurity() {
        web("spring.security.filter.order=50")
                .run(context -> assertThat(
                                context.getBean(FilterRegistrationBean.class).getOrder())
                        .isGreaterThan(50));
        web("semel.http.filter-order=-200")
                .run(context -> assertThat(context).getFailure().hasMessageContaining("after Spring Security"));
    }

    private static WebApplicationContextRunner web(String... properties) {
        return new WebApplicationContextRunner()
                .withConfiguration(Contexts.configurations("DataSource"))
                .withPropertyValues(properties);
    }

    private ApplicationContextRunner onRedis(String... settings) {
        return Contexts.runner("Redis|DataRedis", "Ssl")
                .withUserConfiguration(Counter.class)
                .withPropertyValues("semel.store=redis", "semel.redis.key-prefix=" + key + ":")
                .withPropertyValues(
                        Stream.of(settings).map("spring.data.redis."::concat).toArray(String[]::new));
    }

    private void assertRunsOnce(AssertableApplicationContext context) {
        Counter counter = context.getBean(Counter.class);

        assertThat(List.of(counter.count(key), counter.count(key))).containsOnly(1);
    }
}
