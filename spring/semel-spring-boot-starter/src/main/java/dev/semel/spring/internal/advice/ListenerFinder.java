package dev.semel.spring.internal.advice;

import dev.semel.spring.internal.declaration.MethodDeclaration;
import dev.semel.spring.internal.kafka.IdempotentListener;
import dev.semel.spring.internal.method.ListenerMethod;
import java.lang.reflect.Method;
import java.util.Optional;
import java.util.function.Supplier;

/** Finds the annotated listener that a container is made for. */
public record ListenerFinder(Supplier<IdempotentAdvisor> methods) implements IdempotentListener.Finder {
    @Override
    public Optional<IdempotentListener> find(Method method, Class<?> type) {
        MethodDeclaration declaration = MethodDeclaration.of(method, type);
        if (declaration == null) {
            return Optional.empty();
        }
        if (methods.get().define(declaration) instanceof ListenerMethod listener) {
            return Optional.of(listener);
        }
        throw declaration.refusal("is called by a Kafka container, but has no inbox because it has no @KafkaListener."
                + " Add that annotation; to make containers at run time, put it on a prototype bean");
    }
}
