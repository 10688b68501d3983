package dev.semel.spring.internal.boot;

import dev.semel.Semel;
import dev.semel.State;
import dev.semel.StoreUnavailableException;
import dev.semel.WorkSurvey;
import dev.semel.jdbc.OutboxRelay;
import dev.semel.spring.internal.kafka.ListenerStalls;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.autoconfigure.condition.AnyNestedCondition;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;

/**
 * The {@code semel} and {@code semelMessaging} health indicators, once for Boot 3 and once for Boot 4, whose health
 * types are in different packages. A problem that a restart would not solve leaves the application up.
 */
@Configuration(proxyBeanMethods = false)
@ConditionalOnExpression("${management.health.semel.enabled:${management.health.defaults.enabled:true}}")
final class HealthConfiguration {
    private static final int MAX_COUNTED = 1_000;
    private static final int MAX_LISTED = 20;

    private record Report(String status, Map<String, Object> details) {}

    private static Report checkStore(Semel semel, SemelProperties properties) {
        try {
            long inDoubt = semel.records().list(State.IN_DOUBT, null, MAX_COUNTED).items().stream()
                    .filter(record -> record.namespace().equals(properties.namespace()))
                    .count();
            WorkSurvey work = semel.records().surveyWork(MAX_COUNTED);
            Map<String, Object> details = new LinkedHashMap<>();
            details.put("inDoubt", inDoubt);
            details.put("conflicts", semel.conflicts());
            details.put("due", describe(work.due()));
            details.put("parked", describe(work.parked()));
            details.put("undoing", describe(work.undoing()));
            return new Report("UP", details);
        } catch (StoreUnavailableException e) {
            return new Report("DOWN", Map.of("error", String.valueOf(e.getMessage())));
        }
    }

    /** Only an exact count is a number, so that nobody takes a lower bound for one. */
    private static Object describe(WorkSurvey.Group group) {
        return group.isComplete() ? group.count() : group.toString();
    }

    private static Report checkMessaging(BeanFactory beans) {
        Map<String, Object> problems = new LinkedHashMap<>();
        beans.getBeanProvider(ListenerStalls.class).ifAvailable(listeners -> {
            List<String> stalls = listeners.list();
            if (!stalls.isEmpty()) {
                problems.put("stalledPartitions", stalls.size());
                problems.put("stalls", stalls.subList(0, Math.min(stalls.size(), MAX_LISTED)));
            }
        });
        for (OutboxRelay relay : beans.getBeanProvider(OutboxRelay.class)) {
            try {
                relay.stopped().toCompletableFuture().getNow(null);
            } catch (CompletionException e) {
                problems.put("relayStopped", String.valueOf(e.getMessage()));
            }
        }
        return new Report(problems.isEmpty() ? "UP" : "STALLED", problems);
    }

    static final class HasMessaging extends AnyNestedCondition {
        HasMessaging() {
            super(ConfigurationPhase.REGISTER_BEAN);
        }

        @ConditionalOnClass(name = "org.springframework.kafka.core.ProducerFactory")
        interface HasKafka {}

        @ConditionalOnProperty("semel.outbox.enabled")
        interface HasOutbox {}
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.boot.actuate.health.HealthIndicator")
    static final class Boot3 {
        @Bean
        @ConditionalOnMissingBean(name = "semelHealthIndicator")
        org.springframework.boot.actuate.health.HealthIndicator semelHealthIndicator(
                Semel semel, SemelProperties properties) {
            return () -> healthOf(checkStore(semel, properties));
        }

        @Bean
        @Conditional(HasMessaging.class)
        @ConditionalOnMissingBean(name = "semelMessagingHealthIndicator")
        org.springframework.boot.actuate.health.HealthIndicator semelMessagingHealthIndicator(BeanFactory beans) {
            return () -> healthOf(checkMessaging(beans));
        }

        private static org.springframework.boot.actuate.health.Health healthOf(Report report) {
            return org.springframework.boot.actuate.health.Health.status(report.status())
                    .withDetails(report.details())
                    .build();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
    static final class Boot4 {
        @Bean
        @ConditionalOnMissingBean(name = "semelHealthIndicator")
        HealthIndicator semelHealthIndicator(Semel semel, SemelProperties properties) {
            return () -> healthOf(checkStore(semel, properties));
        }

        @Bean
        @Conditional(HasMessaging.class)
        @ConditionalOnMissingBean(name = "semelMessagingHealthIndicator")
        HealthIndicator semelMessagingHealthIndicator(BeanFactory beans) {
            return () -> healthOf(checkMessaging(beans));
        }

        private static Health healthOf(Report report) {
            return Health.status(report.status()).withDetails(report.details()).build();
        }
    }
}
