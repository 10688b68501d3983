package dev.semel.spring.internal.kafka;

import dev.semel.kafka.internal.ClientSettings;
import dev.semel.kafka.internal.consumer.OffsetGuard;
import dev.semel.kafka.internal.consumer.StartPolicy;
import java.lang.reflect.Method;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;

/** Gives one container {@linkplain GuardedConsumer guarded consumers}, and does not change its shared factory. */
record GuardedConsumerFactory(
        ConsumerFactory<?, ?> factory, Predicate<Instant> admits, ListenerStalls stalls, Runnable beforeStart)
        implements Forwarding.Handler {
    private static final String RESET = ConsumerConfig.AUTO_OFFSET_RESET_CONFIG;

    /** A container has no setter for its factory, only a protected field. */
    private static final String FIELD = "consumerFactory";

    /** @param beforeStart may refuse each start of the container */
    static void install(
            AbstractMessageListenerContainer<?, ?> container,
            Predicate<Instant> admits,
            ListenerStalls stalls,
            Runnable beforeStart) {
        DirectFieldAccessor fields = new DirectFieldAccessor(container);
        ConsumerFactory<?, ?> factory = (ConsumerFactory<?, ?>) Objects.requireNonNull(fields.getPropertyValue(FIELD));
        fields.setPropertyValue(
                FIELD,
                Forwarding.proxy(
                        ConsumerFactory.class, new GuardedConsumerFactory(factory, admits, stalls, beforeStart)));
    }

    @Override
    public @Nullable Object handle(Method method, @Nullable Object[] arguments) throws Throwable {
        if (method.getName().equals("getConfigurationProperties")) {
            // If the container assumed the default, "latest", it would commit the latest offset.
            Map<String, Object> settings = new HashMap<>(factory.getConfigurationProperties());
            settings.putIfAbsent(RESET, "earliest");
            return settings;
        }
        if (!method.getName().equals("createConsumer") || arguments.length != 4) {
            return Forwarding.call(factory, method, arguments);
        }
        beforeStart.run();
        Properties overrides = new Properties();
        if (arguments[3] instanceof Properties given) {
            overrides.putAll(given);
        }
        StartPolicy start = new StartPolicy(overrides.getOrDefault(
                RESET, factory.getConfigurationProperties().get(RESET)));
        overrides.put(RESET, ClientSettings.NO_OFFSET_RESET);
        Consumer<?, ?> consumer =
                factory.createConsumer((String) arguments[0], (String) arguments[1], (String) arguments[2], overrides);
        return Forwarding.proxy(
                Consumer.class, new GuardedConsumer(consumer, new OffsetGuard<>(consumer, start, admits), stalls));
    }
}
