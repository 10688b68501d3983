package dev.semel.cli.store;

import dev.semel.cli.shell.Misuse;
import dev.semel.jdbc.JdbcStore;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The options of a SQL store's URL that Semel reads itself, and no driver sees. */
record SemelOptions(String tablePrefix, boolean allowLoss, boolean assumeDurable) {
    static final List<String> NAMES = List.of("table-prefix", "allow-loss", "assume-durable");

    /** Takes them out of the map. */
    static SemelOptions removeFrom(Map<String, String> options) {
        return new SemelOptions(
                Objects.requireNonNullElse(options.remove("table-prefix"), SqlDatabase.DEFAULT_PREFIX),
                flag("allow-loss", Objects.requireNonNullElse(options.remove("allow-loss"), "false")),
                flag("assume-durable", Objects.requireNonNullElse(options.remove("assume-durable"), "false")));
    }

    static boolean flag(String name, String value) {
        if (!value.matches("(?i)true|false")) {
            throw new Misuse("The option " + name + " must be true or false");
        }
        return Boolean.parseBoolean(value);
    }

    /** @param storeTimeout the engine's, or null for the default */
    JdbcStore.Builder applyTo(JdbcStore.Builder store, @Nullable Duration storeTimeout) {
        // The engine enforces a shorter time itself. Within a longer one, the store ends first and says what happened.
        if (storeTimeout != null && storeTimeout.compareTo(Duration.ofSeconds(5)) > 0) {
            store.timeout(Duration.ofMillis(Math.min(storeTimeout.toMillis() / 10 * 9, 3_600_000)));
        }
        return store.tablePrefix(tablePrefix).allowLoss(allowLoss).assumeDurable(assumeDurable);
    }
}
