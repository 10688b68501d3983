package dev.semel.spring.internal.kafka;

import java.lang.reflect.Method;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.annotation.MergedAnnotations;

/** Recognises Kafka listeners, also in an application without Spring's Kafka classes. */
public final class KafkaListeners {
    private static final String PACKAGE = "org.springframework.kafka.annotation.";

    private KafkaListeners() {}

    /** Returns whether a listener container calls this method of the class. */
    public static boolean isListener(Method method, Class<?> type) {
        MergedAnnotations annotations = MergedAnnotations.from(
                AopUtils.getMostSpecificMethod(method, type), MergedAnnotations.SearchStrategy.TYPE_HIERARCHY);
        return annotations.isPresent(PACKAGE + "KafkaListener") || annotations.isPresent(PACKAGE + "KafkaHandler");
    }
}
