package dev.semel.spring.internal.kafka;

import dev.semel.spring.Idempotent;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.backoff.ExponentialBackOff;

/**
 * Keeps the containers of idempotent listeners from giving up on a record that only has to wait. Left alone, Spring's
 * error handler skips a record after ten quick tries, which would lose every record of an outage.
 */
public final class ListenerGuard implements SmartLifecycle {
    /** Carries the knowledge that a listener is idempotent from its annotation to its container. */
    private static final String MARK = "semel.idempotent";

    private static final int MOST_CAUSES = 16;

    private final ObjectProvider<KafkaListenerEndpointRegistry> registries;
    private volatile boolean running;

    /** The guard of the containers in these registries. */
    public ListenerGuard(ObjectProvider<KafkaListenerEndpointRegistry> registries) {
        this.registries = registries;
    }

    /** The attributes of a {@code @KafkaListener}, with safe consumer settings if it is idempotent. */
    public static Map<String, Object> enhance(Map<String, Object> attributes, AnnotatedElement annotated) {
        Stream<? extends AnnotatedElement> methods = annotated instanceof Class<?> type
                ? Stream.of(ReflectionUtils.getAllDeclaredMethods(type))
                        .filter(method -> KafkaListeners.isListener(method, type))
                : Stream.of(annotated);
        if (methods.anyMatch(method -> AnnotatedElementUtils.hasAnnotation(method, Idempotent.class))) {
            String[] given = (String[]) attributes.getOrDefault("properties", new String[0]);
            Stream<String> safe =
                    Stream.of(MARK + "=true", "isolation.level=read_committed", "enable.auto.commit=false");
            attributes.put("properties", Stream.concat(Stream.of(given), safe).toArray(String[]::new));
        }
        return attributes;
    }

    @Override
    public void start() {
        registries.stream()
                .flatMap(registry -> registry.getListenerContainers().stream())
                .forEach(container -> {
                    if (container
                                            .getContainerProperties()
                                            .getKafkaConsumerProperties()
                                            .remove(MARK)
                                    != null
                            && container instanceof AbstractMessageListenerContainer<?, ?> guarded) {
                        guarded.setCommonErrorHandler(guard(guarded.getCommonErrorHandler()));
                    }
                });
        running = true;
    }

    /** The application's handler keeps the real failures. A proxy, since the interface differs between versions. */
    private static CommonErrorHandler guard(@Nullable CommonErrorHandler own) {
        DefaultErrorHandler patient = patient();
        if (own == null) {
            return patient;
        }
        patient.setSeekAfterError(own.seeksAfterHandling());
        InvocationHandler router = (proxy, method, arguments) -> {
            try {
                return method.invoke(mustWait(arguments) ? patient : own, arguments);
            } catch (InvocationTargetException e) {
                throw Objects.requireNonNullElse(e.getCause(), e);
            }
        };
        return (CommonErrorHandler) Proxy.newProxyInstance(
                CommonErrorHandler.class.getClassLoader(), new Class<?>[] {CommonErrorHandler.class}, router);
    }

    /** Never gives up, whatever the exception. */
    private static DefaultErrorHandler patient() {
        ExponentialBackOff pauses = new ExponentialBackOff(50, 2);
        pauses.setMaxInterval(2_000);
        DefaultErrorHandler handler = new DefaultErrorHandler(pauses);
        handler.setClassifications(Map.of(), true);
        return handler;
    }

    private static boolean mustWait(Object @Nullable [] arguments) {
        return arguments != null
                && arguments[0] instanceof Throwable thrown
                && Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                        .limit(MOST_CAUSES)
                        .anyMatch(RecordMustWaitException.class::isInstance);
    }

    @Override
    public void stop() {
        running = false;
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** Before any container starts. */
    @Override
    public int getPhase() {
        return Integer.MIN_VALUE;
    }
}
