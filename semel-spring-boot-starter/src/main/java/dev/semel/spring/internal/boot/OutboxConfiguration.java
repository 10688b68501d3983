package dev.semel.spring.internal.boot;

import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Outbox;
import dev.semel.jdbc.OutboxBacklog;
import dev.semel.spring.TransactionalOutbox;
import dev.semel.spring.internal.method.Engine;
import dev.semel.spring.internal.tx.JoinedOutbox;
import dev.semel.store.Store;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The outbox in the store's database, and its gauges. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnProperty("semel.outbox.enabled")
final class OutboxConfiguration {
    @Bean
    @ConditionalOnMissingBean
    Outbox semelOutbox(Store store, SemelProperties properties) {
        if (!(store instanceof JdbcStore sql)) {
            throw new IllegalStateException("The outbox is a table, so semel.outbox.enabled needs semel.store=jdbc");
        }
        return properties.jdbc().createSchema() ? Outbox.create(sql) : Outbox.open(sql);
    }

    @Bean
    TransactionalOutbox semelTransactionalOutbox(Outbox outbox, Engine engine) {
        return new JoinedOutbox(outbox, Objects.requireNonNull(engine.dataSource(), "the store's DataSource"));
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
