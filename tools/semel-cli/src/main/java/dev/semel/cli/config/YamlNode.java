package dev.semel.cli.config;

import java.util.List;
import java.util.Map;

/** A YAML value. Every scalar is text, and its setting says what that means: {@code no} can be a name. */
sealed interface YamlNode {
    FilePosition place();

    record Empty(FilePosition place) implements YamlNode {}

    record Scalar(FilePosition place, String text) implements YamlNode {}

    record Sequence(FilePosition place, List<YamlNode> items) implements YamlNode {}

    record Mapping(FilePosition place, Map<String, ConfigEntry> entries) implements YamlNode {}
}
