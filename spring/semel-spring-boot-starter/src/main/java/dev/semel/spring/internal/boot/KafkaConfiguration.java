package dev.semel.spring.internal.boot;

import dev.semel.kafka.KafkaPublisher;
import dev.semel.spring.internal.advice.IdempotentAdvisor;
import dev.semel.spring.internal.kafka.ListenerGuard;
import dev.semel.spring.internal.kafka.ListenerStalls;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.core.ProducerFactory;

/** The beans for an application that has Spring for Apache Kafka. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(ProducerFactory.class)
final class KafkaConfiguration {
    @Bean
    static ListenerGuard semelListenerGuard(
            ObjectProvider<IdempotentAdvisor> methods,
            ObjectProvider<ListenerStalls> stalls,
            ObjectProvider<ProducerFactory<?, ?>> producers) {
        return new ListenerGuard((method, type) -> methods.getObject().findListener(method, type), stalls, producers);
    }

    @Bean
    ListenerStalls semelListenerStalls() {
        return new ListenerStalls();
    }

    /** Makes a publisher with the settings of the application's producers. */
    @Bean
    OutboxConfiguration.DefaultPublisher semelKafkaPublisher(ObjectProvider<ProducerFactory<?, ?>> producers) {
        return () -> Optional.ofNullable(producers.getIfAvailable()).map(factory -> {
            Map<String, Object> settings = new HashMap<>(factory.getConfigurationProperties());
            settings.remove("transactional.id");
            return KafkaPublisher.create(settings);
        });
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({MeterBinder.class, ProducerFactory.class})
    static final class Gauges {
        @Bean
        MeterBinder semelListenerGauges(ListenerStalls stalls) {
            return meters -> Gauge.builder(
                            "semel.inbox.stalled", () -> stalls.list().size())
                    .register(meters);
        }
    }
}
