package dev.semel.spring.internal.value;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/**
 * The declared type of a parameter, a field or an element. A value of exactly this class needs no type name in the
 * canonical form, so the class may be renamed. A value of any other class is named.
 */
public final class DeclaredType {
    /** For a place whose type is not known. */
    public static final DeclaredType ANY = new DeclaredType(Object.class, null, null);

    /** Stops the recursion for types such as {@code Tree extends ArrayList<Tree>}. */
    private static final int MAX_NESTING = 6;

    /** A schema can name any number of types, so only this many names are remembered. */
    private static final int MAX_NAMES = 64;

    private final Class<?> type;
    private final boolean container;
    private final Map<String, String> relativeNames = new ConcurrentHashMap<>();
    private final String[] nameParts;
    private final @Nullable DeclaredType key;
    private final @Nullable DeclaredType element;

    private DeclaredType(Class<?> type, @Nullable DeclaredType key, @Nullable DeclaredType element) {
        this.type = type;
        this.container = type.isArray() || Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
        this.nameParts = partsOf(type.getName());
        this.key = key;
        this.element = element;
    }

    /** Returns the type with its arguments, as far as they are known. */
    public static DeclaredType of(ResolvableType type) {
        return of(type, 0);
    }

    private static DeclaredType of(ResolvableType type, int nesting) {
        Class<?> raw = type.toClass();
        if (raw == Object.class || nesting > MAX_NESTING) {
            return ANY;
        }
        if (Map.class.isAssignableFrom(raw)) {
            ResolvableType map = type.asMap();
            return new DeclaredType(raw, of(map.getGeneric(0), nesting + 1), of(map.getGeneric(1), nesting + 1));
        }
        return new DeclaredType(raw, null, of(elementOf(type), nesting + 1));
    }

    /** A wrapper such as {@code Optional} has its content's type as its one argument. */
    private static ResolvableType elementOf(ResolvableType type) {
        if (type.isArray()) {
            return type.getComponentType();
        }
        if (Iterable.class.isAssignableFrom(type.toClass())) {
            return type.as(Iterable.class).getGeneric(0);
        }
        return type.getGenerics().length == 1 ? type.getGeneric(0) : ResolvableType.NONE;
    }

    DeclaredType key() {
        return key == null ? ANY : key;
    }

    DeclaredType element() {
        return element == null ? ANY : element;
    }

    /**
     * Returns a class's name relative to this class, like a relative path. It is empty for this class itself, and stays
     * the same when both move to another package. No two classes have the same one.
     */
    String relativeNameOf(String className) {
        if (className.equals(type.getName())) {
            return "";
        }
        if (type == Object.class) {
            return "/" + className;
        }
        String known = relativeNames.get(className);
        if (known != null) {
            return known;
        }
        return relativeNames.size() < MAX_NAMES
                ? relativeNames.computeIfAbsent(className, this::pathTo)
                : pathTo(className);
    }

    private String pathTo(String className) {
        String[] parts = partsOf(className);
        int shared = Arrays.mismatch(nameParts, parts);
        return (nameParts.length - shared) + "/" + String.join("", Arrays.copyOfRange(parts, shared, parts.length));
    }

    /** Returns whether a value is null, an empty {@code Optional}, or a primitive's zero. */
    boolean isUnset(@Nullable Object value) {
        if (value == null || (value instanceof Optional<?> optional && optional.isEmpty())) {
            return true;
        }
        return type.isPrimitive()
                && (value instanceof Number number
                        ? number.doubleValue() == 0
                        : value.equals(false) || value.equals('\0'));
    }

    /** Returns whether a value is an empty collection, map or array, and is declared as one. */
    boolean isEmptyContainer(@Nullable Object value) {
        if (!container) {
            return false;
        }
        if (value instanceof Collection<?> items) {
            return Collection.class.isAssignableFrom(type) && items.isEmpty() && ValueKind.isPlainContainer(value);
        }
        if (value instanceof Map<?, ?> entries) {
            return Map.class.isAssignableFrom(type) && entries.isEmpty() && ValueKind.isPlainContainer(value);
        }
        return value != null && type.isArray() && Array.getLength(value) == 0;
    }

    /** Each part but the first keeps the dot or dollar sign before it. */
    private static String[] partsOf(String className) {
        return className.split("(?=[.$])", -1);
    }
}
