package dev.semel.spring.internal.boot;

import dev.semel.Semel;
import dev.semel.jdbc.Outbox;
import dev.semel.jdbc.OutboxRelay;
import dev.semel.kafka.KafkaPublisher;
import dev.semel.spring.internal.kafka.ListenerGuard;
import java.util.HashMap;
import java.util.Map;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.kafka.annotation.KafkaListenerAnnotationBeanPostProcessor.AnnotationEnhancer;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.ProducerFactory;

/** What an application with Spring for Apache Kafka gets. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(ProducerFactory.class)
final class KafkaConfiguration {
    @Bean
    static AnnotationEnhancer semelListenerSettings() {
        return ListenerGuard::enhance;
    }

    @Bean
    ListenerGuard semelListenerGuard(ObjectProvider<KafkaListenerEndpointRegistry> registries) {
        return new ListenerGuard(registries);
    }

    /** With the settings of the application's producers. */
    @Bean
    @Lazy(false)
    @ConditionalOnMissingBean
    @ConditionalOnExpression("${semel.outbox.enabled:false} and ${semel.outbox.relay:true}")
    OutboxRelay semelOutboxRelay(Semel semel, Outbox outbox, ProducerFactory<?, ?> producers) {
        Map<String, Object> settings = new HashMap<>(producers.getConfigurationProperties());
        settings.remove("transactional.id");
        return OutboxRelay.builder(semel, outbox, KafkaPublisher.create(settings))
                .start();
    }
}
