package dev.semel.spring.internal.value;

import dev.semel.spring.internal.TypeSet;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.Set;
import org.springframework.core.ResolvableType;

/** Finds at start-up the declared types whose values could not be compared. */
public final class ComparableTypes {
    private final Set<String> seen = new HashSet<>();
    private final Traversal traversal = new Traversal();

    private ComparableTypes() {}

    /**
     * Looks through a type's arguments, fields and permitted subclasses.
     *
     * @param name the parameter's name in error messages
     * @throws IncomparableException if one of them is sure not to be data
     */
    public static void check(String name, ResolvableType type) {
        ComparableTypes types = new ComparableTypes();
        types.traversal.enterField(name);
        try {
            types.check(type, 0);
        } catch (IncomparableException e) {
            throw new IncomparableException(types.traversal + " holds " + e.getMessage(), e);
        }
    }

    private void check(ResolvableType type, int depth) {
        Class<?> raw = type.toClass();
        if (raw.isPrimitive() || raw == Object.class || depth > Traversal.MAX_DEPTH || !seen.add(type.toString())) {
            return;
        }
        switch (ValueKind.of(raw)) {
            case READ_ONCE -> throw IncomparableException.of(raw, ValueReader.READ_ONCE);
            case NOT_DATA -> checkNotData(type, depth);
            case ARRAY -> check(type.getComponentType(), depth + 1);
            case CONTAINER, OPTIONAL, ENTRY, HTTP_ENTITY, MESSAGE, KAFKA_RECORD -> checkArguments(type, depth);
            case OBJECT, OWN_CONTAINER -> checkClass(type, depth);
            default -> {}
        }
    }

    /** An abstract type of the JDK, such as {@code Serializable}, is allowed, since its values may be data. */
    private void checkNotData(ResolvableType type, int depth) {
        Class<?> raw = type.toClass();
        boolean function = raw == Runnable.class
                || raw.getName().equals("java.util.concurrent.Callable")
                || raw.getPackageName().equals("java.util.function");
        if (function || !TypeSet.isFromJdk(raw) || !Modifier.isAbstract(raw.getModifiers())) {
            throw IncomparableException.of(raw, " by value");
        }
        checkArguments(type, depth);
    }

    private void checkArguments(ResolvableType type, int depth) {
        for (ResolvableType argument : type.getGenerics()) {
            check(argument, depth + 1);
        }
    }

    private void checkClass(ResolvableType type, int depth) {
        Class<?> raw = type.toClass();
        if (raw.isSealed()) {
            for (Class<?> subclass : raw.getPermittedSubclasses()) {
                check(ResolvableType.forClass(subclass), depth + 1);
            }
        }
        if (!Modifier.isAbstract(raw.getModifiers())) {
            for (ComparedFields.Included included : ComparedFields.of(raw).included()) {
                traversal.enterField(included.field().getName());
                check(ResolvableType.forField(included.field(), type), depth + 1);
                traversal.leaveField();
            }
        }
    }
}
