package dev.semel.spring.internal.boot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.spring.Contexts;
import dev.semel.testing.PrivateServer;
import dev.semel.testing.Server;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** What an application must say about its store, and what is never printed when it says it wrongly. */
class StoreSettingsTest {

    @Test
    void aStockRedisIsRefusedUntilItIsDeclaredLossy() {
        try (PrivateServer redis = PrivateServer.start(Server.REDIS, "--appendonly", "no")) {
            String url = redis.endpoint().storeUrl();

            onRedis(url)
                    .run(context -> assertThat(Contexts.report(context)).contains("appendonly", "semel.allow-loss"));
            onRedis(url)
                    .withPropertyValues("semel.allow-loss=true")
                    .run(context -> assertThat(context).hasNotFailed());
            onRedis(url + "?allow-loss=true").run(context -> assertThat(context).hasNotFailed());
        }
    }

    @Test
    void aRedisThatHidesItsSettingsIsRefusedUntilItIsVouchedFor() {
        try (PrivateServer redis = PrivateServer.start(Server.REDIS, "--rename-command", "CONFIG", "")) {
            ApplicationContextRunner application = onRedis(redis.endpoint().storeUrl());

            application.run(context -> assertThat(Contexts.report(context)).contains("semel.assume-durable"));
            application
                    .withPropertyValues("semel.assume-durable=true")
                    .run(context -> assertThat(context).hasNotFailed());
        }
    }

    @Test
    void aDatabaseThatCanLoseCommitsIsRefusedUntilItIsDeclaredLossy() {
        try (PrivateServer database = PrivateServer.start(Server.POSTGRESQL, "-c", "fsync=off")) {
            ApplicationContextRunner application =
                    Contexts.on(database.endpoint().jdbcUrl());

            application.run(context -> assertThat(Contexts.report(context)).contains("fsync", "semel.allow-loss"));
            application
                    .withPropertyValues("semel.allow-loss=true")
                    .run(context -> assertThat(context).hasNotFailed());
        }
    }

    @Test
    void aUrlThatIsMeantForTheCommandLineIsRefusedWithoutItsPassword() {
        Map<String, Object> variables = Map.of("SEMEL_STORE", "postgresql://shop:hunter2@127.0.0.1/shop");

        Contexts.runner()
                .withInitializer(context -> context.getEnvironment()
                        .getPropertySources()
                        .replace(
                                StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME,
                                new SystemEnvironmentPropertySource(
                                        StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME, variables)))
                .run(context -> {
                    StringWriter trace = new StringWriter();
                    context.getStartupFailure().printStackTrace(new PrintWriter(trace));

                    assertThat(trace.toString()).doesNotContain("hunter2");
                    assertThat(Contexts.report(context)).contains("SEMEL_STORE").doesNotContain("hunter2");
                });
    }

    @Test
    void aMisspeltPropertyIsNamedWithoutItsValue() {
        Contexts.inMemory()
                .withPropertyValues("semel.redis.uri=redis://:hunter2@127.0.0.1")
                .run(context -> assertThat(Contexts.report(context))
                        .contains("semel.redis.uri")
                        .doesNotContain("hunter2"));
    }

    private static ApplicationContextRunner onRedis(String url) {
        return Contexts.runner().withPropertyValues("semel.store=redis", "semel.redis.url=" + url);
    }
}
