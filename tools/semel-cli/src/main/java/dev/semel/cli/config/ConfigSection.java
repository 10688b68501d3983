package dev.semel.cli.config;

import dev.semel.cli.shell.Misuse;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A group of settings: the whole file, or one item of a list. */
public final class ConfigSection {
    /** As in Compose files, a place to define anchors. */
    private static final String IGNORED_PREFIX = "x-";

    private final FilePosition place;
    private final Map<String, ConfigEntry> settings;

    private ConfigSection(FilePosition place, Map<String, ConfigEntry> settings) {
        this.place = place;
        this.settings = settings;
    }

    /** Reads a YAML file. */
    public static ConfigSection read(Path file) {
        YamlNode root = Yaml.parse(file.toString(), YamlText.read(file));
        ConfigSection top = root instanceof YamlNode.Empty ? empty() : of(root);
        top.settings.keySet().removeIf(name -> name.startsWith(IGNORED_PREFIX));
        return top;
    }

    /** No settings. */
    public static ConfigSection empty() {
        return new ConfigSection(new FilePosition("", 1), new LinkedHashMap<>());
    }

    static ConfigSection of(YamlNode node) {
        if (node instanceof YamlNode.Mapping mapping) {
            return new ConfigSection(mapping.place(), new LinkedHashMap<>(mapping.entries()));
        }
        throw node.place().refusal("Settings belong here, each as name: value, with a space after the colon");
    }

    /** Refuses any setting that is not known here, with the advice if it is one that belongs elsewhere. */
    public void allowOnly(Set<String> known, Set<String> elsewhere, String advice) {
        for (ConfigEntry setting : settings.values()) {
            String name = setting.name();
            if (known.contains(name)) {
                continue;
            }
            if (elsewhere.contains(name)) {
                throw setting.refusal(name + " " + advice);
            }
            String nearest = Spelling.nearest(name, known, elsewhere);
            boolean oddCharacter = name.chars().anyMatch(c -> c < ' ' || c > '~');
            throw setting.refusal(setting.label() + " is not a setting"
                    + (oddCharacter ? ": it has a character outside ASCII, perhaps a no-break space" : "")
                    + ". Did you mean " + nearest + "?" + (known.contains(nearest) ? "" : " That " + advice));
        }
    }

    /** The setting with this name. */
    public Optional<ConfigEntry> get(String name) {
        return Optional.ofNullable(settings.get(name));
    }

    /** Every setting, in the file's order. */
    public Collection<ConfigEntry> all() {
        return List.copyOf(settings.values());
    }

    /** Leaves a setting out, because something else has taken its place. */
    public void remove(String name) {
        settings.remove(name);
    }

    /** An error at this group's first line. */
    public Misuse refusal(String why) {
        return place.refusal(why);
    }
}
