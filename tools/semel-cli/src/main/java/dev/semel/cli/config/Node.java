package dev.semel.cli.config;

import java.util.List;
import java.util.Map;

/** A YAML value. Every scalar is text, and its setting says what that means: {@code no} can be a name. */
sealed interface Node {
    Place place();

    record Empty(Place place) implements Node {}

    record Scalar(Place place, String text) implements Node {}

    record Sequence(Place place, List<Node> items) implements Node {}

    record Mapping(Place place, Map<String, Setting> entries) implements Node {}
}
