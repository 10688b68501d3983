package dev.semel.spring.internal.value;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the position in a traversal of a value. It finds cycles, enforces limits, and names the position in errors.
 */
final class Traversal {
    static final int MAX_DEPTH = 64;
    static final int MAX_VALUES = 1_000_000;

    private static final int MAX_NAMES_SHOWN = 8;

    private @Nullable Object[] parents = new Object[MAX_NAMES_SHOWN];
    private final String[] names = new String[MAX_NAMES_SHOWN];
    private int depth;
    private int fields;
    private int values;

    static IncomparableException tooDeep() {
        return new IncomparableException("values nested deeper than " + MAX_DEPTH + " levels");
    }

    void count() {
        if (++values > MAX_VALUES) {
            throw new IncomparableException("more than " + MAX_VALUES + " values");
        }
    }

    /** Returns how many levels above the current position this same object is, or 0 if it is not a parent. */
    @SuppressWarnings("ReferenceEquality")
    int levelsUpTo(Object value) {
        for (int i = depth - 1; i >= 0; i--) {
            if (parents[i] == value) {
                return depth - i;
            }
        }
        return 0;
    }

    void enter(Object parent) {
        if (depth >= MAX_DEPTH) {
            throw tooDeep();
        }
        if (depth == parents.length) {
            parents = Arrays.copyOf(parents, MAX_DEPTH);
        }
        parents[depth++] = parent;
    }

    void leave() {
        depth--;
    }

    void enterField(String name) {
        if (fields < MAX_NAMES_SHOWN) {
            names[fields] = name;
        }
        fields++;
    }

    void leaveField() {
        fields--;
    }

    int fieldsEntered() {
        return fields;
    }

    void leaveFieldsAfter(int count) {
        fields = count;
    }

    /** Returns the names of the fields that lead here. It omits map keys, which are the user's data. */
    @Override
    public String toString() {
        return String.join(".", Arrays.copyOf(names, Math.min(fields, MAX_NAMES_SHOWN)));
    }
}
