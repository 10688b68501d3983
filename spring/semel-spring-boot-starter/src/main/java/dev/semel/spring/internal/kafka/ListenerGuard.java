package dev.semel.spring.internal.kafka;

import dev.semel.kafka.internal.ClientSettings;
import java.lang.reflect.Method;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.aopalliance.intercept.MethodInterceptor;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.kafka.config.KafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpoint;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.kafka.config.MultiMethodKafkaListenerEndpoint;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.BatchMessageListener;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.MessageListenerContainer;

/**
 * Guards the container of each idempotent listener when a registry creates it, at start-up or later, and refuses one
 * that cannot be guarded. Without this, Spring's error handler skips a record after ten quick tries, which would lose
 * every record of an outage.
 */
public final class ListenerGuard implements BeanPostProcessor {
    private final IdempotentListener.Finder listeners;
    private final ObjectProvider<ListenerStalls> stalls;
    private final ObjectProvider<ProducerFactory<?, ?>> producers;

    /** This bean is created before ordinary beans, so it looks them up only when a container is created. */
    public ListenerGuard(
            IdempotentListener.Finder listeners,
            ObjectProvider<ListenerStalls> stalls,
            ObjectProvider<ProducerFactory<?, ?>> producers) {
        this.listeners = listeners;
        this.stalls = stalls;
        this.producers = producers;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (!(bean instanceof KafkaListenerEndpointRegistry)) {
            return bean;
        }
        return intercept(bean, true, call -> {
            @Nullable Object[] arguments = call.getArguments();
            if (call.getMethod().getName().equals("registerListenerContainer")
                    && arguments[1] instanceof KafkaListenerContainerFactory<?> factory) {
                arguments[1] = guardContainersOf(factory);
            }
            return call.proceed();
        });
    }

    /** Wraps the factory that the registry gets, so the guard sees the finished container, also with retry topics. */
    private Object guardContainersOf(KafkaListenerContainerFactory<?> factory) {
        return intercept(factory, false, call -> {
            Object created = call.proceed();
            if (created instanceof MessageListenerContainer container
                    && call.getArguments()[0] instanceof KafkaListenerEndpoint endpoint) {
                List<IdempotentListener> found = listenersOf(endpoint);
                if (!found.isEmpty()) {
                    guard(container, found);
                }
            }
            return created;
        });
    }

    private static Object intercept(Object target, boolean byClass, MethodInterceptor interceptor) {
        ProxyFactory proxy = new ProxyFactory(target);
        proxy.setProxyTargetClass(byClass);
        proxy.addAdvice(interceptor);
        return proxy.getProxy();
    }

    private List<IdempotentListener> listenersOf(KafkaListenerEndpoint endpoint) {
        if (!(endpoint instanceof MethodKafkaListenerEndpoint<?, ?> ofBean)) {
            return List.of();
        }
        List<Method> methods = ofBean instanceof MultiMethodKafkaListenerEndpoint<?, ?> several
                ? several.getMethods()
                : List.of(ofBean.getMethod());
        Class<?> type = AopUtils.getTargetClass(ofBean.getBean());
        return methods.stream()
                .flatMap(method -> listeners.find(method, type).stream())
                .toList();
    }

    private void guard(MessageListenerContainer container, List<IdempotentListener> found) {
        IdempotentListener listener = found.get(0);
        if (!(container instanceof AbstractMessageListenerContainer<?, ?> guarded)) {
            throw listener.refusal("is in a " + container.getClass().getSimpleName() + ", which cannot make a record"
                    + " wait for the store: a share group, for example, rejects it permanently after a few deliveries. Use a"
                    + " ConcurrentKafkaListenerContainerFactory");
        }
        checkSettings(guarded.getContainerProperties(), listener);
        CommonErrorHandler applicationHandler = guarded.getCommonErrorHandler();
        if (applicationHandler != null) {
            allowLargeDeadLetters();
        }
        CommonErrorHandler handler = WaitingErrorHandler.around(applicationHandler);
        guarded.setCommonErrorHandler(handler);
        guarded.getContainerProperties()
                .getKafkaConsumerProperties()
                .putAll(ClientSettings.withConsumerGuarantees(Map.of()));
        Predicate<Instant> admits = timestamp -> found.stream().allMatch(each -> each.admits(timestamp));
        GuardedConsumerFactory.install(guarded, admits, stalls.getObject(), () -> {
            checkSettings(guarded.getContainerProperties(), listener);
            if (!handler.equals(guarded.getCommonErrorHandler())) {
                throw listener.refusal("has a container whose error handler was replaced, so it could give up on a"
                        + " record that only has to wait. Set the handler on the container factory");
            }
        });
    }

    @SuppressWarnings({"deprecation", "removal"}) // The older setting for a transaction manager still works.
    private static void checkSettings(ContainerProperties settings, IdempotentListener listener) {
        if (settings.getKafkaAwareTransactionManager() != null || settings.getTransactionManager() != null) {
            throw listener.refusal("is in a container with a transaction manager, which Boot adds for"
                    + " spring.kafka.producer.transaction-id-prefix. If its commit failed, the record would come"
                    + " again as a duplicate, and what the listener sent would be lost. Give the listener a container"
                    + " factory without one, and send through the outbox");
        }
        if (settings.getMessageListener() instanceof BatchMessageListener<?, ?> && !listener.isBatch()) {
            throw listener.refusal("takes one record from a batch container, whose adapter would give up on a record"
                    + " that only has to wait. Take a List<ConsumerRecord<K, V>>, or set batch = \"false\"");
        }
    }

    /** Allows dead letters as large as their records. One that the producer refuses would block its partition. */
    private void allowLargeDeadLetters() {
        producers.stream()
                .filter(factory -> factory instanceof DefaultKafkaProducerFactory<?, ?>
                        && !factory.getConfigurationProperties().containsKey(ProducerConfig.MAX_REQUEST_SIZE_CONFIG))
                .forEach(factory -> factory.updateConfigs(
                        Map.of(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, ClientSettings.MAX_REQUEST_BYTES)));
    }
}
