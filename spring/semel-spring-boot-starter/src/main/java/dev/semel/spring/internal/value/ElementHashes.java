package dev.semel.spring.internal.value;

import dev.semel.spring.internal.value.ValueNode.Member;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Groups a set's elements by a hash that is usually equal for a value and its replay, which avoids comparing every pair.
 * An entity's own hash code is often its identity, so this one is of what an element holds.
 *
 * @param depth how many levels of each element the hash covers
 */
record ElementHashes(int depth, Map<Integer, List<@Nullable Object>> groups) {
    private static final int MAX_DEPTH = 4;

    /** A larger collection inside an element is left out. It may be the parent's, which holds every element. */
    private static final int MAX_INNER_SIZE = 16;

    /** Looks only as deep as it must, since each level has more values that may read back in another form. */
    static ElementHashes of(Collection<?> elements) {
        for (int depth = 1; ; depth++) {
            Map<Integer, List<@Nullable Object>> groups = new HashMap<>();
            for (Object element : elements) {
                groups.computeIfAbsent(hashOf(element, depth, Integer.MAX_VALUE), hash -> new ArrayList<>(1))
                        .add(element);
            }
            if (depth == MAX_DEPTH || groups.size() * 2 >= elements.size()) {
                return new ElementHashes(depth, groups);
            }
        }
    }

    /** Returns the group that most likely holds this value's replay. */
    @Nullable
    List<?> groupOf(@Nullable Object value) {
        return groups.get(hashOf(value, depth, Integer.MAX_VALUE));
    }

    private static int hashOf(@Nullable Object value, int depth, int maxSize) {
        ValueNode node = DifferenceFinder.nodeOf(DifferenceFinder.loaded(value));
        if (node instanceof ValueNode.Text text) {
            return text.value().hashCode();
        }
        if (node instanceof ValueNode.Numeric number) {
            return Double.hashCode(number.value().doubleValue());
        }
        return depth == 0 ? 0 : hashOfParts(node, depth, maxSize);
    }

    private static int hashOfParts(@Nullable ValueNode node, int depth, int maxSize) {
        if (node instanceof ValueNode.Wrapped wrapper) {
            return hashOf(wrapper.value(), depth, maxSize);
        }
        if (node instanceof ValueNode.Members object) {
            int hash = 0;
            for (Member member : object.members()) {
                hash = 31 * hash + hashOf(member.value(), depth - 1, MAX_INNER_SIZE);
            }
            return hash;
        }
        if (node instanceof ValueNode.Entries map) {
            return hashInAnyOrder(map.values().values(), depth, maxSize);
        }
        return node instanceof ValueNode.Items items ? hashInAnyOrder(items.values(), depth, maxSize) : 0;
    }

    private static int hashInAnyOrder(Collection<?> values, int depth, int maxSize) {
        int sum = 0;
        if (values.size() <= maxSize) {
            for (Object value : values) {
                sum += hashOf(value, depth - 1, MAX_INNER_SIZE);
            }
        }
        return sum;
    }
}
