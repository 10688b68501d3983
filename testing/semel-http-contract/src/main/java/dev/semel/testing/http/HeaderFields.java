package dev.semel.testing.http;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Header fields in their order, with repeated ones apart. Immutable. */
record HeaderFields(List<Map.Entry<String, String>> list) {
    static final HeaderFields NONE = new HeaderFields(List.of());

    static HeaderFields of(Map<String, List<String>> byName) {
        List<Map.Entry<String, String>> list = new ArrayList<>();
        byName.forEach((name, values) -> values.forEach(value -> list.add(Map.entry(name, value))));
        return new HeaderFields(List.copyOf(list));
    }

    List<String> values(String name) {
        return list.stream()
                .filter(field -> field.getKey().equalsIgnoreCase(name))
                .map(Map.Entry::getValue)
                .toList();
    }

    HeaderFields with(String name, String value) {
        List<Map.Entry<String, String>> more = new ArrayList<>(list);
        more.add(Map.entry(name, value));
        return new HeaderFields(List.copyOf(more));
    }
}
