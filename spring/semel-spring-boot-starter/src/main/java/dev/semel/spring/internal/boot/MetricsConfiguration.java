package dev.semel.spring.internal.boot;

import dev.semel.Semel;
import dev.semel.micrometer.SemelMeters;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * Registers the engine's meters in a separate registry, which Boot later joins to the application's. Semel must not
 * depend on the application's registry, because that registry's customizers may depend on beans that need Semel.
 */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(name = "io.micrometer.core.instrument.MeterRegistry")
final class MetricsConfiguration {
    private final CompositeMeterRegistry own = new CompositeMeterRegistry();

    @Bean
    SemelMeters semelMeters() {
        return SemelMeters.create(own);
    }

    @Bean
    MeterBinder semelMeterBinder(@Qualifier("semelMeters") SemelMeters meters, Semel semel) {
        meters.watch(semel);
        return own::add;
    }
}
