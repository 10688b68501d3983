package dev.semel.spring.internal.boot;

import java.time.Duration;
import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;

/** Checks Semel's properties while Boot binds them, where Boot's own handling would be unsafe. */
final class PropertyChecks extends AbstractBindHandler {
    private static final ConfigurationPropertyName SEMEL = ConfigurationPropertyName.of("semel");
    private static final ConfigurationPropertyName STORE = ConfigurationPropertyName.of("semel.store");

    PropertyChecks(BindHandler parent) {
        super(parent);
    }

    /**
     * Refuses a URL in {@code semel.store} before Boot's conversion error can print it with its password. The variable
     * {@code SEMEL_STORE} sets that property, and the {@code semel} command reads its URL from the same variable.
     */
    @Override
    public <T> Bindable<T> onStart(ConfigurationPropertyName name, Bindable<T> target, BindContext context) {
        if (name.equals(STORE) && !textOf(name, context).matches("(?i)jdbc|redis|memory|")) {
            throw new StoreSetupException(
                    "semel.store must be jdbc, redis or memory. Its value is not shown, since it may be a URL with a"
                            + " password: the variable SEMEL_STORE sets it too.",
                    "If SEMEL_STORE is meant for the semel command, unset it for this application, which takes its"
                            + " store from spring.datasource.url, spring.data.redis.* or semel.redis.url.");
        }
        return super.onStart(name, target, context);
    }

    /** Refuses a duration without a unit. Boot would read a retention of 3600 as milliseconds. */
    @Override
    public Object onSuccess(ConfigurationPropertyName name, Bindable<?> target, BindContext context, Object result) {
        if (result instanceof Duration
                && SEMEL.isAncestorOf(name)
                && textOf(name, context).matches("[+-]?\\d+")) {
            throw new IllegalArgumentException(name + " needs a unit, as in 30s or 24h");
        }
        return super.onSuccess(name, target, context, result);
    }

    private static String textOf(ConfigurationPropertyName name, BindContext context) {
        return context.getBinder()
                .bind(name.toString(), String.class)
                .orElse("")
                .strip();
    }
}
