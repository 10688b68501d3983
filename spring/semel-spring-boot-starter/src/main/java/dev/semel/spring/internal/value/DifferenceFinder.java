package dev.semel.spring.internal.value;

import dev.semel.spring.internal.TypeSet;
import dev.semel.spring.internal.value.ValueNode.Member;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.hibernate.Hibernate;
import org.jspecify.annotations.Nullable;

/**
 * Finds where a replay differs from the original result. Where the type does not say how to read a value, as in a
 * {@code Map<String, Object>}, a number may come back in another width, an ID as its text, and a set as a list.
 */
public final class DifferenceFinder {
    private static final TypeSet LAZY =
            new TypeSet("org.hibernate.collection.spi.PersistentCollection", "org.hibernate.proxy.HibernateProxy");

    private final Traversal traversal = new Traversal();

    private DifferenceFinder() {}

    /**
     * Returns the path of fields to the first difference. The text is empty if the result itself differs.
     *
     * @throws IncomparableException if the result is too deep or too large to tell
     */
    public static Optional<String> between(Object first, @Nullable Object replay) {
        DifferenceFinder difference = new DifferenceFinder();
        return difference.same(first, replay) ? Optional.empty() : Optional.of(difference.traversal.toString());
    }

    private boolean same(@Nullable Object first, @Nullable Object replay) {
        traversal.count();
        if (replay == null) {
            return first == null;
        }
        if (first == null) {
            return sameNode(null, replay);
        }
        if (isPlainlyEqual(first, replay)) {
            return true;
        }
        Object loaded = loaded(first);
        return loaded != null && sameNode(loaded, replay);
    }

    /** Returns whether the values are equal, and of a class whose {@code equals} overlooks nothing. */
    private static boolean isPlainlyEqual(Object first, Object replay) {
        if (first instanceof String || first instanceof Integer || first instanceof Long || first instanceof UUID) {
            return first.equals(replay);
        }
        return switch (ValueKind.of(first.getClass())) {
            case BOOLEAN, ENUM, NUMBER, TIME, JSON_TREE -> first.equals(replay);
            case ARRAY -> first.getClass().getComponentType().isPrimitive() && Objects.deepEquals(first, replay);
            default -> false;
        };
    }

    /**
     * Returns what a lazy JPA value holds, or null if it is not loaded. The mapper loads what it writes, so it has
     * omitted such a value. This never loads one.
     */
    static @Nullable Object loaded(@Nullable Object value) {
        if (value == null || !LAZY.includes(value.getClass())) {
            return value;
        }
        return Hibernate.isInitialized(value) ? Hibernate.unproxy(value) : null;
    }

    private boolean sameNode(@Nullable Object first, Object replay) {
        ValueNode one = nodeOf(first);
        ValueNode other = nodeOf(replay);
        if (one instanceof ValueNode.Wrapped wrapper) {
            return same(wrapper.value(), other instanceof ValueNode.Wrapped same ? same.value() : replay);
        }
        if (other instanceof ValueNode.Wrapped wrapper) {
            return same(first, wrapper.value());
        }
        if (first == null) {
            return false;
        }
        if (one == null || other == null) {
            return first.equals(replay);
        }
        if (one instanceof ValueNode.Text text) {
            return other instanceof ValueNode.Text read
                    && (text.value().equals(read.value()) || TimeValues.readsBackAs(text, read.value()));
        }
        if (one instanceof ValueNode.Numeric number) {
            return other instanceof ValueNode.Numeric read && NumberValues.readsBackAs(number.value(), read.value());
        }
        if (one instanceof ValueNode.Bool || one instanceof ValueNode.Bytes) {
            return one.equals(other);
        }
        if (traversal.levelsUpTo(first) > 0) {
            return true;
        }
        traversal.enter(first);
        boolean same = sameComposite(one, other);
        traversal.leave();
        return same;
    }

    /** Returns null also for a value that has no canonical form. Such a value is compared with {@code equals}. */
    static @Nullable ValueNode nodeOf(@Nullable Object value) {
        try {
            return value == null ? null : ValueReader.of(value);
        } catch (IncomparableException e) {
            return null;
        }
    }

    private boolean sameComposite(ValueNode one, ValueNode other) {
        if (one instanceof ValueNode.Members object) {
            return other instanceof ValueNode.Members read
                    && object.type().equals(read.type())
                    && sameMembers(object.members(), read.members());
        }
        if (one instanceof ValueNode.Entries map) {
            return other instanceof ValueNode.Entries read && sameEntries(map.values(), read.values());
        }
        Collection<?> items = ((ValueNode.Items) one).values();
        if (!(other instanceof ValueNode.Items read)
                || items.size() != read.values().size()) {
            return false;
        }
        return read.ordered() ? sameInOrder(items, read.values()) : sameInAnyOrder(items, read.values());
    }

    private boolean sameMembers(List<Member> first, List<Member> replay) {
        if (first.size() != replay.size()) {
            return false;
        }
        for (int i = 0; i < first.size(); i++) {
            traversal.enterField(first.get(i).name());
            if (!same(first.get(i).value(), replay.get(i).value())) {
                return false;
            }
            traversal.leaveField();
        }
        return true;
    }

    private boolean sameEntries(Map<?, ?> first, Map<?, ?> replay) {
        Map<String, @Nullable Object> byText = new HashMap<>();
        replay.forEach((key, value) -> byText.put(String.valueOf(key), value));
        for (Map.Entry<?, ?> entry : first.entrySet()) {
            // A mapper may leave out an entry whose value is null, and reading it gives null all the same.
            if (!same(entry.getValue(), byText.remove(String.valueOf(entry.getKey())))) {
                return false;
            }
        }
        return byText.isEmpty();
    }

    private boolean sameInOrder(Collection<?> first, Collection<?> replay) {
        Iterator<?> read = replay.iterator();
        for (Object item : first) {
            if (!same(item, read.next())) {
                return false;
            }
        }
        return true;
    }

    /** Most sets read back in the same order, so only the elements after the first that moved are searched for. */
    private boolean sameInAnyOrder(Collection<?> first, Collection<?> replay) {
        List<?> items = new ArrayList<>(first);
        List<?> read = new ArrayList<>(replay);
        int paired = 0;
        while (paired < items.size() && matches(items.get(paired), read.get(paired))) {
            paired++;
        }
        int left = items.size() - paired;
        return left == 0
                || (left > 1 && allMatch(items.subList(paired, items.size()), read.subList(paired, read.size())));
    }

    private boolean allMatch(List<?> first, List<?> replay) {
        ElementHashes unpaired = ElementHashes.of(replay);
        for (Object item : first) {
            List<?> likely = unpaired.groupOf(item);
            if ((likely == null || !removeMatch(item, likely))
                    && unpaired.groups().values().stream().noneMatch(others -> removeMatch(item, others))) {
                return false;
            }
        }
        return true;
    }

    private boolean removeMatch(@Nullable Object item, List<?> candidates) {
        for (Iterator<?> all = candidates.iterator(); all.hasNext(); ) {
            if (matches(item, all.next())) {
                all.remove();
                return true;
            }
        }
        return false;
    }

    /** Compares a pair that may not belong together, so a difference leaves no trace in the path. */
    private boolean matches(@Nullable Object item, @Nullable Object candidate) {
        int fields = traversal.fieldsEntered();
        boolean same = same(item, candidate);
        traversal.leaveFieldsAfter(fields);
        return same;
    }
}
