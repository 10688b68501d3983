package dev.semel.spring.internal.value;

import java.util.ArrayList;
import java.util.List;

/**
 * Tracks the position in a traversal of a value. It finds cycles, enforces limits, and names the position in errors.
 */
final class Traversal {
    static final int MAX_DEPTH = 64;
    static final int MAX_VALUES = 1_000_000;

    private static final int MAX_NAMES_SHOWN = 8;

    private final List<Object> parents = new ArrayList<>();
    private final List<String> names = new ArrayList<>();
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
        for (int i = parents.size() - 1; i >= 0; i--) {
            if (parents.get(i) == value) {
                return parents.size() - i;
            }
        }
        return 0;
    }

    void enter(Object parent) {
        if (parents.size() >= MAX_DEPTH) {
            throw tooDeep();
        }
        parents.add(parent);
    }

    void leave() {
        parents.remove(parents.size() - 1);
    }

    void enterField(String name) {
        names.add(name);
    }

    void leaveField() {
        names.remove(names.size() - 1);
    }

    int fieldsEntered() {
        return names.size();
    }

    void leaveFieldsAfter(int count) {
        names.subList(count, names.size()).clear();
    }

    /** Returns the names of the fields that lead here. It omits map keys, which are the user's data. */
    @Override
    public String toString() {
        return String.join(".", names.subList(0, Math.min(names.size(), MAX_NAMES_SHOWN)));
    }
}
