package dev.semel.cli.config;

import java.util.List;
import java.util.Map;

/** A YAML value. Every scalar is text, and its setting says what that means: {@code no} can be a name. */
sealed interface YamlNode {
    FilePosition position();

    record Empty(FilePosition position) implements YamlNode {}

    record Scalar(FilePosition position, String text) implements YamlNode {}

    record Sequence(FilePosition position, List<YamlNode> items) implements YamlNode {}

    record Mapping(FilePosition position, Map<String, ConfigEntry> entries) implements YamlNode {}
}
