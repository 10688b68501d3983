package dev.semel.spring.internal.value;

import java.util.ArrayList;
import java.util.List;

/** Where a walk through a value has got to. It finds cycles, bounds the walk, and names the place in a message. */
final class Traversal {
    static final int MAX_DEPTH = 64;
    static final int MAX_VALUES = 1_000_000;

    private static final int MAX_NAMES_SHOWN = 8;

    private final List<Object> holders = new ArrayList<>();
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

    /** How many levels up the walk is already inside this very object, or 0 if it is not. */
    @SuppressWarnings("ReferenceEquality")
    int levelsUpTo(Object value) {
        for (int i = holders.size() - 1; i >= 0; i--) {
            if (holders.get(i) == value) {
                return holders.size() - i;
            }
        }
        return 0;
    }

    void enter(Object holder) {
        if (holders.size() >= MAX_DEPTH) {
            throw tooDeep();
        }
        holders.add(holder);
    }

    void leave() {
        holders.remove(holders.size() - 1);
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

    /** The names of the fields that lead here. Map keys are the user's data, and are left out. */
    @Override
    public String toString() {
        return String.join(".", names.subList(0, Math.min(names.size(), MAX_NAMES_SHOWN)));
    }
}
