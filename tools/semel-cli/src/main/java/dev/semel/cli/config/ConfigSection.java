package dev.semel.cli.config;

import dev.semel.cli.shell.UsageException;
import dev.semel.gateway.internal.config.Setting;
import dev.semel.gateway.internal.config.SettingInput;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** A group of entries: the top of the file, or one route. */
public final class ConfigSection {
    /** As in Compose files, a name with this prefix is a place to define anchors. */
    private static final String IGNORED_PREFIX = "x-";

    private final FilePosition position;
    private final Map<String, ConfigEntry> entries;

    private ConfigSection(FilePosition position, Map<String, ConfigEntry> entries) {
        this.position = position;
        this.entries = new LinkedHashMap<>(entries);
    }

    /** Reads the top of a YAML file. */
    public static ConfigSection read(Path file) {
        YamlNode root = Yaml.parse(file.toString(), YamlText.read(file));
        ConfigSection top = root instanceof YamlNode.Empty ? empty() : of(root);
        top.entries.keySet().removeIf(name -> name.startsWith(IGNORED_PREFIX));
        return top;
    }

    public static ConfigSection empty() {
        return new ConfigSection(FilePosition.NONE, Map.of());
    }

    static ConfigSection of(YamlNode node) {
        if (node instanceof YamlNode.Mapping mapping) {
            return new ConfigSection(mapping.position(), mapping.entries());
        }
        throw node.position().error("Settings belong here, each as name: value, with a space after the colon");
    }

    /** Refuses any name that is not known here. The error has the advice if the name belongs elsewhere. */
    public void allowOnly(Set<String> known, Set<String> elsewhere, String advice) {
        for (ConfigEntry entry : entries.values()) {
            String name = entry.name();
            if (known.contains(name)) {
                continue;
            }
            if (elsewhere.contains(name)) {
                throw entry.error(name + " " + advice);
            }
            String nearest = Spelling.nearest(name, known, elsewhere);
            boolean oddCharacter = name.chars().anyMatch(c -> c < ' ' || c > '~');
            throw entry.error(entry.label() + " is not a setting"
                    + (oddCharacter ? ": it has a character outside ASCII, perhaps a no-break space" : "")
                    + ". Did you mean " + nearest + "?" + (known.contains(nearest) ? "" : " That " + advice));
        }
    }

    /** Passes the setting's value, if it has one here, to the consumer. An error names the entry and its line. */
    public void use(Setting<?> setting, Consumer<SettingInput> consumer) {
        get(setting.name())
                .ifPresent(found -> found.read(entry -> {
                    consumer.accept(new EntryInput(this, entry));
                    return entry;
                }));
    }

    public Optional<ConfigEntry> get(String name) {
        return Optional.ofNullable(entries.get(name));
    }

    /** Returns the entries in the file's order. */
    public List<ConfigEntry> all() {
        return List.copyOf(entries.values());
    }

    /** Adds the entry, in place of any with the same name. */
    public void put(ConfigEntry entry) {
        entries.put(entry.name(), entry);
    }

    public void remove(String name) {
        entries.remove(name);
    }

    /** Returns an error at this section's first line. */
    public UsageException error(String message) {
        return position.error(message);
    }
}
