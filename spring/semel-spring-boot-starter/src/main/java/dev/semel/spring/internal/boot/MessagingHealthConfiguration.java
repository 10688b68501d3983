package dev.semel.spring.internal.boot;

import dev.semel.jdbc.OutboxRelay;
import dev.semel.spring.internal.kafka.ListenerStalls;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * The {@code semelMessaging} health indicator, once for each Boot line. A stalled partition or a stopped relay needs a
 * person, not a restart, so its status is one that leaves the application up.
 */
@Configuration(proxyBeanMethods = false)
@ConditionalOnExpression("${management.health.semel.enabled:${management.health.defaults.enabled:true}}")
final class MessagingHealthConfiguration {
    private static final int MAX_LISTED = 20;

    private static Map<String, Object> troubles(BeanFactory beans) {
        Map<String, Object> troubles = new LinkedHashMap<>();
        beans.getBeanProvider(ListenerStalls.class).ifAvailable(listeners -> {
            List<String> stalls = listeners.list();
            if (!stalls.isEmpty()) {
                troubles.put("stalledPartitions", stalls.size());
                troubles.put("stalls", stalls.subList(0, Math.min(stalls.size(), MAX_LISTED)));
            }
        });
        for (OutboxRelay relay : beans.getBeanProvider(OutboxRelay.class)) {
            try {
                relay.stopped().toCompletableFuture().getNow(null);
            } catch (CompletionException e) {
                troubles.put("relayStopped", String.valueOf(e.getMessage()));
            }
        }
        return troubles;
    }

    private static String statusOf(Map<String, Object> troubles) {
        return troubles.isEmpty() ? "UP" : "STALLED";
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.boot.actuate.health.HealthIndicator")
    static final class Boot3 {
        @Bean
        @ConditionalOnMissingBean(name = "semelMessagingHealthIndicator")
        org.springframework.boot.actuate.health.HealthIndicator semelMessagingHealthIndicator(BeanFactory beans) {
            return () -> {
                Map<String, Object> troubles = troubles(beans);
                return org.springframework.boot.actuate.health.Health.status(statusOf(troubles))
                        .withDetails(troubles)
                        .build();
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
    static final class Boot4 {
        @Bean
        @ConditionalOnMissingBean(name = "semelMessagingHealthIndicator")
        org.springframework.boot.health.contributor.HealthIndicator semelMessagingHealthIndicator(BeanFactory beans) {
            return () -> {
                Map<String, Object> troubles = troubles(beans);
                return org.springframework.boot.health.contributor.Health.status(statusOf(troubles))
                        .withDetails(troubles)
                        .build();
            };
        }
    }
}
