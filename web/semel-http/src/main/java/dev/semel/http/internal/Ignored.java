package dev.semel.http.internal;

import java.util.List;

/** What to leave out of one JSON value: the steps that remain of each pointer that has led to it. */
record Ignored(List<List<String>> paths) {
    static final Ignored NOTHING = new Ignored(List.of());

    private static final String ANY = "*";

    static Ignored at(List<String> pointers) {
        return new Ignored(
                pointers.stream().map(text -> Pointer.parse(text).steps()).toList());
    }

    boolean isAll() {
        return paths.contains(List.of());
    }

    Ignored inMember(String name) {
        if (paths.isEmpty()) {
            return this;
        }
        return new Ignored(paths.stream()
                .filter(steps -> steps.get(0).equals(name) || steps.get(0).equals(ANY))
                .map(steps -> steps.subList(1, steps.size()))
                .toList());
    }

    Ignored inElement(int index) {
        return paths.isEmpty() ? this : inMember(Integer.toString(index));
    }
}
