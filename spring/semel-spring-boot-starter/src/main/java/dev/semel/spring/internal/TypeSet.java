package dev.semel.spring.internal;

import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A set of types known by name, because the application need not have their libraries. */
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

    /** The types with these binary names. */
    public TypeSet(String... names) {
        this.names = Set.of(names);
    }

    /** Returns whether a class is part of the JDK. Stored digests depend on this rule, so it must not change. */
    public static boolean isFromJdk(Class<?> type) {
        return type.getName().startsWith("java.")
                || type.getClassLoader() == null
                || type.getClassLoader() == ClassLoader.getPlatformClassLoader();
    }

    /** Whether a type is one of these, or a subtype. */
    public boolean includes(Class<?> type) {
        return listedSupertypes.get(type).isPresent();
    }

    /** The name by which a type is covered. */
    public String nameOf(Class<?> type) {
        return listedSupertypes.get(type).orElseThrow();
    }
}
