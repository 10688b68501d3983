package dev.semel.spring.internal.boot;

import dev.semel.Semel;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Outbox;
import dev.semel.jdbc.OutboxBacklog;
import dev.semel.jdbc.OutboxRelay;
import dev.semel.jdbc.Publisher;
import dev.semel.spring.TransactionalOutbox;
import dev.semel.spring.internal.method.SemelBeans;
import dev.semel.spring.internal.tx.JoinedOutbox;
import dev.semel.store.Store;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;

/** The outbox in the store's database, its relay and its gauges. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnProperty("semel.outbox.enabled")
final class OutboxConfiguration {
    /** Makes the publisher for an application that has no {@link Publisher} bean. */
    interface DefaultPublisher {
        Optional<Publisher> create();
    }

    @Bean
    @ConditionalOnMissingBean
    Outbox semelOutbox(Store store, SemelProperties properties) {
        if (!(store instanceof JdbcStore sql)) {
            throw new IllegalStateException("The outbox is a table, so semel.outbox.enabled needs semel.store=jdbc");
        }
        String namespace = properties.namespace();
        return properties.jdbc().createSchema() ? Outbox.create(sql, namespace) : Outbox.open(sql, namespace);
    }

    @Bean
    @Lazy(false)
    @ConditionalOnMissingBean
    @ConditionalOnExpression("${semel.outbox.relay:true}")
    OutboxRelay semelOutboxRelay(
            Semel semel,
            Outbox outbox,
            SemelProperties properties,
            ObjectProvider<Publisher> own,
            Optional<DefaultPublisher> fallback) {
        Publisher publisher = Optional.ofNullable(own.getIfAvailable())
                .or(() -> fallback.flatMap(DefaultPublisher::create))
                .orElseThrow(() -> new IllegalStateException("Nothing would send the outbox's messages. Add Spring for"
                        + " Apache Kafka or a Publisher bean, or set semel.outbox.relay=false if another node sends"
                        + " them"));
        OutboxRelay.Builder relay = OutboxRelay.builder(semel, outbox, publisher);
        Optional.ofNullable(properties.outbox().clusterId())
                .filter(id -> !id.isBlank())
                .ifPresent(relay::clusterId);
        return relay.start();
    }

    @Bean
    TransactionalOutbox semelTransactionalOutbox(Outbox outbox, SemelBeans starter) {
        return new JoinedOutbox(outbox, Objects.requireNonNull(starter.dataSource(), "the store's DataSource"));
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterBinder.class)
    @ConditionalOnProperty("semel.outbox.enabled")
    static final class Gauges {
        /** The outbox is looked up late, because the data source that it needs may itself need the meter registry. */
        @Bean
        MeterBinder semelOutboxGauges(ObjectProvider<Outbox> outbox) {
            Supplier<OutboxBacklog> backlog = () -> outbox.getObject().backlog();
            return meters -> {
                Gauge.builder("semel.outbox.backlog", () -> backlog.get().messages())
                        .register(meters);
                Gauge.builder("semel.outbox.blocked", () -> backlog.get().blocked())
                        .register(meters);
                TimeGauge.builder(
                                "semel.outbox.oldest.age",
                                () -> backlog.get().oldestAge().toMillis(),
                                TimeUnit.MILLISECONDS)
                        .register(meters);
            };
        }
    }
}
