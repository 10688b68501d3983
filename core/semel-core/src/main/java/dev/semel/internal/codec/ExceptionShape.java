package dev.semel.internal.codec;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** How to make an exception of one class again, from its message and the text of its fields. Thread-safe. */
final class ExceptionShape {
    private static final ClassValue<ExceptionShape> SHAPES = new ClassValue<>() {
        @Override
        protected ExceptionShape computeValue(Class<?> type) {
            return new ExceptionShape(type);
        }
    };

    private final List<Constructor<?>> constructors = new ArrayList<>();
    private final Map<String, Field> fields = new LinkedHashMap<>();

    private ExceptionShape(Class<?> type) {
        for (Class<?> owner = type; !owner.getName().startsWith("java."); owner = owner.getSuperclass()) {
            for (Field field : owner.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers()) && !Modifier.isTransient(field.getModifiers())) {
                    // One that stays closed fails when it is read.
                    field.trySetAccessible();
                    fields.put(
                            (fields.containsKey(field.getName()) ? owner.getName() + "." : "") + field.getName(),
                            field);
                }
            }
        }
        for (Class<?>[] parameters : List.of(new Class<?>[] {String.class}, new Class<?>[0])) {
            Arrays.stream(type.getDeclaredConstructors())
                    .filter(one -> Arrays.equals(one.getParameterTypes(), parameters) && one.trySetAccessible())
                    .forEach(constructors::add);
        }
        withMessageOnly(type).ifPresent(constructors::add);
    }

    static ExceptionShape of(Class<?> type) {
        return SHAPES.get(type);
    }

    static String messageOf(Throwable thrown) {
        return Objects.requireNonNullElse(thrown.getMessage(), "");
    }

    /** What {@link #make} needs beside the message, if it then gives an exception with the same message and fields. */
    Optional<Map<String, String>> fieldsOf(Throwable thrown) {
        try {
            Map<String, String> texts = new TreeMap<>();
            for (Map.Entry<String, Field> field : fields.entrySet()) {
                new FieldTexts(texts)
                        .write(
                                field.getKey(),
                                field.getValue().getGenericType(),
                                field.getValue().get(thrown));
            }
            Throwable copy = make(messageOf(thrown), texts).orElse(null);
            for (Field field : fields.values()) {
                if (copy != null && !Objects.deepEquals(field.get(thrown), field.get(copy))) {
                    return Optional.empty();
                }
            }
            return copy == null ? Optional.empty() : Optional.of(texts);
        } catch (ReflectiveOperationException e) {
            return Optional.empty();
        }
    }

    /** An exception with this message and these fields, by the first constructor that gives one. */
    Optional<Throwable> make(String message, Map<String, String> texts) {
        return constructors.stream()
                .flatMap(constructor -> make(constructor, message, texts).stream())
                .findFirst();
    }

    private Optional<Throwable> make(Constructor<?> constructor, String message, Map<String, String> texts) {
        try {
            Throwable made = (Throwable)
                    (constructor.getParameterCount() == 0
                            ? constructor.newInstance()
                            : constructor.newInstance(message));
            for (String name : texts.keySet()) {
                Field field = fields.get(name);
                if (field != null) {
                    field.set(made, new FieldTexts(texts).read(name, field.getGenericType()));
                }
            }
            return messageOf(made).equals(message) ? Optional.of(made) : Optional.empty();
        } catch (ReflectiveOperationException | RuntimeException unsuitable) {
            return Optional.empty();
        }
    }

    /**
     * For a class whose constructors all build the message themselves: one that runs only {@code Throwable}'s, as
     * serialization libraries make. It is looked up by name, because a runtime may leave out {@code jdk.unsupported}.
     */
    private static Optional<Constructor<?>> withMessageOnly(Class<?> type) {
        try {
            Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
            return Optional.ofNullable(
                    (Constructor<?>) factory.getMethod("newConstructorForSerialization", Class.class, Constructor.class)
                            .invoke(
                                    factory.getMethod("getReflectionFactory").invoke(null),
                                    type,
                                    Throwable.class.getConstructor(String.class)));
        } catch (ReflectiveOperationException | RuntimeException absent) {
            return Optional.empty();
        }
    }
}
