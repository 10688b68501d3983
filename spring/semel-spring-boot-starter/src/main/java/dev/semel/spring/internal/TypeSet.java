package dev.semel.spring.internal;

import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A set of types known by name, because the application need not have their libraries. */
public final class TypeSet {
    private final Set<String> names;
    private final ClassValue<Optional<String>> covering = new ClassValue<>() {
        @Override
        protected Optional<String> computeValue(Class<?> type) {
            if (names.contains(type.getName())) {
                return Optional.of(type.getName());
            }
            return Stream.concat(Stream.of(type.getSuperclass()), Arrays.stream(type.getInterfaces()))
                    .filter(Objects::nonNull)
                    .flatMap(parent -> get(parent).stream())
                    .findFirst();
        }
    };

    /** The types with these binary names. */
    public TypeSet(String... names) {
        this.names = Set.of(names);
    }

    /** Whether a type is one of these, or a subtype. */
    public boolean cover(Class<?> type) {
        return covering.get(type).isPresent();
    }

    /** The name by which a type is covered. */
    public String nameOf(Class<?> type) {
        return covering.get(type).orElseThrow();
    }
}
