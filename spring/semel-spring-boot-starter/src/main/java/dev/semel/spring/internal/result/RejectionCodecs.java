package dev.semel.spring.internal.result;

import dev.semel.Codec;
import dev.semel.OperationBuilder;
import dev.semel.spring.internal.declaration.MethodDeclaration;
import java.lang.reflect.Constructor;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.ResolvableType;

/** Finds the way to store each rejection of a method, so that a replay throws what the first call threw. */
public final class RejectionCodecs {
    private static final String SAMPLE = "sample message";

    private RejectionCodecs() {}

    @SuppressWarnings("unchecked")
    public static <E extends Throwable> void declare(
            MethodDeclaration declaration, Class<E> type, OperationBuilder<?, ?> operation, BeanFactory beans) {
        Codec<E> codec = (Codec<E>) beans.getBeanProvider(ResolvableType.forClassWithGenerics(Codec.class, type))
                .getIfAvailable();
        if (codec != null) {
            operation.rejects(type.getSimpleName(), type, codec);
            return;
        }
        Function<String, E> fromMessage = holdsOnlyMessage(type) ? constructorOf(type) : null;
        if (fromMessage == null) {
            throw declaration.refusal("declares the rejection " + type.getSimpleName() + ", which cannot be rebuilt"
                    + " from its message. Give it no fields and a constructor that takes the whole message, or define a"
                    + " Codec<" + type.getSimpleName() + "> bean");
        }
        operation.rejects(type, fromMessage);
    }

    private static boolean holdsOnlyMessage(Class<?> type) {
        return type == Throwable.class
                || (Arrays.stream(type.getDeclaredFields())
                                .allMatch(field -> field.isSynthetic() || Modifier.isStatic(field.getModifiers()))
                        && holdsOnlyMessage(type.getSuperclass()));
    }

    private static <E extends Throwable> @Nullable Function<String, E> constructorOf(Class<E> type) {
        if (Modifier.isAbstract(type.getModifiers())) {
            // The engine constructs the subclass that was thrown. It calls this only if it cannot.
            return message -> {
                throw new IllegalStateException("A subclass of " + type.getName() + " cannot be rebuilt. Define a"
                        + " Codec<" + type.getSimpleName() + "> bean");
            };
        }
        try {
            Constructor<E> constructor = type.getDeclaredConstructor(String.class);
            Function<String, E> fromMessage = message -> BeanUtils.instantiateClass(constructor, message);
            return SAMPLE.equals(fromMessage.apply(SAMPLE).getMessage()) ? fromMessage : null;
        } catch (NoSuchMethodException e) {
            Constructor<?>[] constructors = type.getDeclaredConstructors();
            boolean fixedMessage = constructors.length == 1 && constructors[0].getParameterCount() == 0;
            return fixedMessage ? message -> BeanUtils.instantiateClass(type) : null;
        }
    }
}
