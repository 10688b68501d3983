package dev.semel.http.internal.fingerprint;

import dev.semel.http.internal.setting.JsonPointer;
import java.util.List;

/** The members to ignore in one JSON value: the remaining steps of each pointer that leads into it. */
record IgnoredMembers(List<List<String>> paths) {
    static final IgnoredMembers NOTHING = new IgnoredMembers(List.of());

    private static final String ANY = "*";

    static IgnoredMembers at(List<String> pointers) {
        return new IgnoredMembers(
                pointers.stream().map(text -> JsonPointer.parse(text).steps()).toList());
    }

    boolean isAll() {
        return !paths.isEmpty() && paths.contains(List.of());
    }

    IgnoredMembers inMember(String name) {
        if (paths.isEmpty()) {
            return this;
        }
        return new IgnoredMembers(paths.stream()
                .filter(steps -> steps.get(0).equals(name) || steps.get(0).equals(ANY))
                .map(steps -> steps.subList(1, steps.size()))
                .toList());
    }

    IgnoredMembers inElement(int index) {
        return paths.isEmpty() ? this : inMember(Integer.toString(index));
    }
}
