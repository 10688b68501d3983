package dev.semel.bench;

import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** Starts a benchmark's Spring Boot application as a user's starts: on Boot's, Semel's and the driver's defaults. */
public final class SpringApp {

    /** Enough for 64 callers and Semel's store. */
    private static final int CONNECTIONS = 70;

    private SpringApp() {}

    /**
     * Starts it on the server, with no web server.
     *
     * @param properties further settings, each as {@code name=value}
     */
    public static ConfigurableApplicationContext start(SqlServer server, Class<?> application, String... properties) {
        return new SpringApplicationBuilder(application)
                .properties(
                        "spring.main.banner-mode=off",
                        "logging.level.root=warn",
                        "spring.main.web-application-type=none",
                        "spring.datasource.url=" + server.plainJdbcUrl(),
                        "spring.datasource.hikari.maximum-pool-size=" + CONNECTIONS)
                .properties(properties)
                .run();
    }
}
