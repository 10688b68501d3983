package dev.semel.spring.internal.method;

import java.util.Arrays;
import java.util.Set;

/** A set of types known by name, because the application need not have their libraries. */
final class TypeNames {
    private final Set<String> names;
    private final ClassValue<Boolean> covered = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return names.contains(type.getName())
                    || (type.getSuperclass() != null && get(type.getSuperclass()))
                    || Arrays.stream(type.getInterfaces()).anyMatch(this::get);
        }
    };

    TypeNames(String... names) {
        this.names = Set.of(names);
    }

    /** Whether a type is one of these, or a subtype. */
    boolean cover(Class<?> type) {
        return covered.get(type);
    }
}
