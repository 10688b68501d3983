package dev.semel.cli.config;

import dev.semel.cli.shell.Misuse;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** A name in the file, and its value. */
public final class ConfigEntry {
    private static final Pattern NAME = Pattern.compile("[A-Za-z][A-Za-z_-]{0,29}");

    private final String name;
    private final FilePosition place;
    private final YamlNode value;

    ConfigEntry(String name, FilePosition place, YamlNode value) {
        this.name = name;
        this.place = place;
        this.value = value;
    }

    /** The name as it was written. */
    public String name() {
        return name;
    }

    /** Runs the use, and blames this setting if a value is refused. */
    public void use(Consumer<ConfigEntry> use) {
        try {
            use.accept(this);
        } catch (Misuse | IllegalArgumentException e) {
            throw refusal(label() + ": " + e.getMessage());
        }
    }

    /** An error at this setting's line. */
    public Misuse refusal(String why) {
        return place.refusal(why);
    }

    /** The one value. Call it within {@link #use}, as the two below. */
    public String text() {
        return textOf(value);
    }

    /** A list, or one value that stands for a list of one. */
    public List<String> texts() {
        return value instanceof YamlNode.Sequence list
                ? list.items().stream().map(ConfigEntry::textOf).toList()
                : List.of(text());
    }

    /** The same for words that cannot hold a comma, which may then separate them too. */
    public String[] words() {
        return texts().stream()
                .flatMap(text -> Arrays.stream(text.split(",", -1)))
                .map(String::strip)
                .toArray(String[]::new);
    }

    /** A list of groups of settings, or one group, or none. */
    public List<ConfigSection> sections() {
        if (value instanceof YamlNode.Sequence list) {
            return list.items().stream().map(ConfigSection::of).toList();
        }
        return value instanceof YamlNode.Empty ? List.of() : List.of(ConfigSection.of(value));
    }

    /** A slip can turn part of a password into a name, so only what has the shape of one is shown. */
    String label() {
        return NAME.matcher(name).matches() ? name : "This name";
    }

    int line() {
        return place.line();
    }

    private static String textOf(YamlNode node) {
        if (node instanceof YamlNode.Scalar scalar && !scalar.text().isBlank()) {
            return scalar.text().strip();
        }
        throw new Misuse(
                node instanceof YamlNode.Scalar || node instanceof YamlNode.Empty
                        ? "It has no value. Give one, or remove the setting"
                        : "Give a plain value, not a list or a group of settings");
    }
}
