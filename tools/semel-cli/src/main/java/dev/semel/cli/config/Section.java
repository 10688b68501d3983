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
public final class Section {
    /** As in Compose files, a place to define anchors. */
    private static final String IGNORED_PREFIX = "x-";

    private final Place place;
    private final Map<String, Setting> settings;

    private Section(Place place, Map<String, Setting> settings) {
        this.place = place;
        this.settings = settings;
    }

    /** Reads a YAML file. */
    public static Section read(Path file) {
        Node root = Yaml.parse(file.toString(), YamlText.read(file));
        Section top = root instanceof Node.Empty ? empty() : of(root);
        top.settings.keySet().removeIf(name -> name.startsWith(IGNORED_PREFIX));
        return top;
    }

    /** No settings. */
    public static Section empty() {
        return new Section(new Place("", 1), new LinkedHashMap<>());
    }

    static Section of(Node node) {
        if (node instanceof Node.Mapping mapping) {
            return new Section(mapping.place(), new LinkedHashMap<>(mapping.entries()));
        }
        throw node.place().refusal("Settings belong here, each as name: value, with a space after the colon");
    }

    /** Refuses any setting that is not known here, with the advice if it is one that belongs elsewhere. */
    public void allowOnly(Set<String> known, Set<String> elsewhere, String advice) {
        for (Setting setting : settings.values()) {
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
    public Optional<Setting> get(String name) {
        return Optional.ofNullable(settings.get(name));
    }

    /** Every setting, in the file's order. */
    public Collection<Setting> all() {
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
