package dev.semel.cli.config;

import dev.semel.cli.shell.UsageException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;

/** A name and its value, from the file or from a flag. */
public record ConfigEntry(String name, FilePosition position, YamlNode value) {
    private static final Pattern NAME = Pattern.compile("[A-Za-z][A-Za-z_-]{0,29}");

    /** Returns the entry for a flag, whose value is an array if the flag takes a list. */
    public static ConfigEntry ofFlag(String name, Object value) {
        return new ConfigEntry(name, FilePosition.NONE, nodeOf(value));
    }

    /** Returns the reader's result. If the reader refuses the value, the error names this entry and its line. */
    public <T> T read(Function<ConfigEntry, T> reader) {
        try {
            return reader.apply(this);
        } catch (UsageException | IllegalArgumentException e) {
            throw error(label() + ": " + e.getMessage());
        }
    }

    /** Returns an error at this entry's line. */
    public UsageException error(String message) {
        return position.error(message);
    }

    /** Returns the single value. Call it within {@link #read}. */
    public String text() {
        return textOf(value);
    }

    /** Returns the value as a list of sections. It may also be one section, or empty. */
    public List<ConfigSection> sections() {
        if (value instanceof YamlNode.Sequence list) {
            return list.items().stream().map(ConfigSection::of).toList();
        }
        return value instanceof YamlNode.Empty ? List.of() : List.of(ConfigSection.of(value));
    }

    /** Returns the name for a message. An odd name is hidden, because it may be part of a mistyped password. */
    public String label() {
        if (position.equals(FilePosition.NONE)) {
            return "--" + name;
        }
        return NAME.matcher(name).matches() ? name : "This name";
    }

    List<String> texts() {
        return value instanceof YamlNode.Sequence list
                ? list.items().stream().map(ConfigEntry::textOf).toList()
                : List.of(text());
    }

    private static YamlNode nodeOf(Object value) {
        return value instanceof String[] items
                ? new YamlNode.Sequence(
                        FilePosition.NONE,
                        Arrays.stream(items).map(ConfigEntry::nodeOf).toList())
                : new YamlNode.Scalar(FilePosition.NONE, value.toString());
    }

    private static String textOf(YamlNode node) {
        if (node instanceof YamlNode.Scalar scalar && !scalar.text().isBlank()) {
            return scalar.text().strip();
        }
        throw new UsageException(
                node instanceof YamlNode.Scalar || node instanceof YamlNode.Empty
                        ? "It has no value. Give one, or remove the setting"
                        : "Give a plain value, not a list or a group of settings");
    }
}
