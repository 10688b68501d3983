package dev.semel.cli.store;

import static dev.semel.cli.store.SqlUrl.SYNTAX;
import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.StoreTimeouts;
import dev.semel.jdbc.JdbcStore;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** The options of a SQL store's URL that Semel reads itself, and no driver sees. */
record SemelOptions(String tablePrefix, boolean allowLoss, boolean assumeDurable) {
    static final String NAMES = "table-prefix, allow-loss, assume-durable";
    static final String DEFAULT_TABLE_PREFIX = "semel_";

    static SemelOptions removeFrom(Map<String, String> options) {
        return new SemelOptions(
                requireNonNullElse(options.remove("table-prefix"), DEFAULT_TABLE_PREFIX),
                SYNTAX.flag("allow-loss", requireNonNullElse(options.remove("allow-loss"), "false")),
                SYNTAX.flag("assume-durable", requireNonNullElse(options.remove("assume-durable"), "false")));
    }

    JdbcStore.Builder applyTo(JdbcStore.Builder store, Optional<Duration> timeout) {
        timeout.flatMap(StoreTimeouts::forSql).ifPresent(store::timeout);
        return store.tablePrefix(tablePrefix).allowLoss(allowLoss).assumeDurable(assumeDurable);
    }
}
