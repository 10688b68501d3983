package dev.semel.spring.internal.boot;

import dev.semel.Semel;
import dev.semel.State;
import dev.semel.StoreUnavailableException;
import java.util.Map;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The {@code semel} health indicator, once for each Boot line, since they keep its types in different packages. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnExpression("${management.health.semel.enabled:${management.health.defaults.enabled:true}}")
final class HealthConfiguration {
    private static final int MOST_COUNTED = 1_000;

    /** Reads the store. Records in doubt need a person, not a restart, so they leave the application up. */
    private static Report check(Semel semel, SemelProperties properties) {
        try {
            long inDoubt = semel.records().list(State.IN_DOUBT, null, MOST_COUNTED).items().stream()
                    .filter(record -> record.namespace().equals(properties.namespace()))
                    .count();
            return new Report("UP", Map.of("inDoubt", inDoubt, "conflicts", semel.conflicts()));
        } catch (StoreUnavailableException e) {
            return new Report("DOWN", Map.of("error", String.valueOf(e.getMessage())));
        }
    }

    private record Report(String status, Map<String, Object> details) {}

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.boot.actuate.health.HealthIndicator")
    static final class Boot3 {
        @Bean
        @ConditionalOnMissingBean(name = "semelHealthIndicator")
        org.springframework.boot.actuate.health.HealthIndicator semelHealthIndicator(
                Semel semel, SemelProperties properties) {
            return () -> {
                Report report = check(semel, properties);
                return org.springframework.boot.actuate.health.Health.status(report.status())
                        .withDetails(report.details())
                        .build();
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
    static final class Boot4 {
        @Bean
        @ConditionalOnMissingBean(name = "semelHealthIndicator")
        org.springframework.boot.health.contributor.HealthIndicator semelHealthIndicator(
                Semel semel, SemelProperties properties) {
            return () -> {
                Report report = check(semel, properties);
                return org.springframework.boot.health.contributor.Health.status(report.status())
                        .withDetails(report.details())
                        .build();
            };
        }
    }
}
