package dev.semel.spring.internal;

import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A set of types that are given by their binary names, because the application may not have their libraries. */
public final class TypeSet {
    private final Set<String> names;
    private final ClassValue<Optional<String>> listedSupertypes = new ClassValue<>() {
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

    public TypeSet(String... names) {
        this.names = Set.of(names);
    }

    /** Returns whether a class is part of the JDK. Stored digests depend on this rule, so it must not change. */
    public static boolean isFromJdk(Class<?> type) {
        return type.getName().startsWith("java.")
                || type.getClassLoader() == null
                || type.getClassLoader() == ClassLoader.getPlatformClassLoader();
    }

    /** Returns whether a type is one of these, or a subtype of one. */
    public boolean includes(Class<?> type) {
        return listedSupertypes.get(type).isPresent();
    }

    /** Returns the listed name that a type has or inherits. */
    public String nameOf(Class<?> type) {
        return listedSupertypes.get(type).orElseThrow();
    }
}
