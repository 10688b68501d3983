package dev.semel.gateway.internal.config;

import dev.semel.gateway.RouteSettings;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One row of the {@link SettingTable}.
 *
 * @param <T> the type of the value that the builder stores
 * @param name the key in the YAML file, from which the names of the flag and the variable follow
 * @param reader passes a value from a flag, a variable or the file to the builder
 * @param flag null if only the file can give the setting
 * @param display null if {@code --check} does not show the setting
 */
public record Setting<T>(
        String name,
        Scope scope,
        @Nullable T defaultValue,
        BiConsumer<RouteSettings<?>, SettingInput> reader,
        @Nullable Flag flag,
        @Nullable Display display) {

    /** Where a setting can be given. */
    public enum Scope {
        /** Only for the whole gateway. */
        GATEWAY,
        /** For the whole gateway, and for a route that needs another value. */
        INHERITED,
        /** Only for a route. */
        ROUTE
    }

    /**
     * A flag. Its type is {@code String}, {@code String[]} for a list, or {@code boolean} for a switch.
     *
     * @param separator what separates a list's items in one argument, or empty if nothing does
     */
    public record Flag(Class<?> type, String separator, String label, String help) {}

    /** The text that a setting adds to one line of {@code --check}. */
    record Display(String line, BiFunction<Setting<?>, RouteConfig, String> text) {}

    /** Collects one row. */
    static final class Builder {
        private final List<Setting<?>> table;
        private final String name;
        private final Scope scope;
        private final BiConsumer<RouteSettings<?>, SettingInput> reader;
        private @Nullable Flag flag;
        private @Nullable Display display;

        Builder(List<Setting<?>> table, String name, Scope scope, BiConsumer<RouteSettings<?>, SettingInput> reader) {
            this.table = table;
            this.name = name;
            this.scope = scope;
            this.reader = reader;
        }

        /** Gives the setting a flag and a variable. {@code --help} shows the label, the help and the default. */
        Builder flag(String label, String help) {
            flag = new Flag(String.class, "", label, help);
            return this;
        }

        /** Gives the setting a flag that takes a list, and a variable. */
        Builder listFlag(String label, String help) {
            flag = new Flag(String[].class, ",", label, help);
            return this;
        }

        /** Gives the setting a flag that is repeated for each item, and a variable with one on each line. */
        Builder repeatedFlag(String label, String help) {
            flag = new Flag(String[].class, "", label, help);
            return this;
        }

        /** Gives the setting a flag that needs no value, and a variable. */
        Builder switchFlag(String help) {
            flag = new Flag(boolean.class, "", "", help);
            return this;
        }

        /** Appends the value, if any, to the line of {@code --check} with this name. A new name adds a line. */
        Builder shown(String line, String format) {
            display = new Display(line, (setting, route) -> {
                Object value = route.find(setting);
                return value == null ? "" : format.formatted(ConfigDescription.text(value));
            });
            return this;
        }

        /** Appends a computed text to the line of {@code --check} with this name. */
        Builder shown(String line, Function<RouteConfig, String> text) {
            display = new Display(line, (setting, route) -> text.apply(route));
            return this;
        }

        /** Adds the row to the table, with no default. */
        <T> Setting<T> add() {
            return addWithDefault(null);
        }

        <T> Setting<T> addWithDefault(@Nullable T defaultValue) {
            Setting<T> setting = new Setting<>(name, scope, defaultValue, reader, flag, display);
            table.add(setting);
            return setting;
        }
    }
}
