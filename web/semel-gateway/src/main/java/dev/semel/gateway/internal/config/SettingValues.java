package dev.semel.gateway.internal.config;

import java.util.IdentityHashMap;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The values that a builder has been given. Immutable. */
public final class SettingValues {
    public static final SettingValues DEFAULTS = new SettingValues(new IdentityHashMap<>());

    private final IdentityHashMap<Setting<?>, @Nullable Object> values;

    private SettingValues(IdentityHashMap<Setting<?>, @Nullable Object> values) {
        this.values = values;
    }

    /** Returns a copy with this value. Null restores the default. */
    public <T> SettingValues with(Setting<T> setting, @Nullable T value) {
        var changed = new IdentityHashMap<>(values);
        changed.put(setting, value);
        return new SettingValues(changed);
    }

    /** Returns the value, else the default, else null. */
    @SuppressWarnings("unchecked") // with() stores only a value of the setting's type.
    public <T> @Nullable T find(Setting<T> setting) {
        T value = (T) values.get(setting);
        return value == null ? setting.defaultValue() : value;
    }

    /** Returns the value of a setting that always has one. */
    public <T> T get(Setting<T> setting) {
        return Objects.requireNonNull(find(setting), setting.name());
    }
}
