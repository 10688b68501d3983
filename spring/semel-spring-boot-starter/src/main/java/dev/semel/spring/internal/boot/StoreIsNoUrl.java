package dev.semel.spring.internal.boot;

import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;

/**
 * Refuses a URL in {@code semel.store} before Boot tries to convert it, and quotes it with its password. The variable
 * {@code SEMEL_STORE} sets that property, and is also where the {@code semel} command takes its URL from.
 */
final class StoreIsNoUrl extends AbstractBindHandler {
    private static final ConfigurationPropertyName STORE = ConfigurationPropertyName.of("semel.store");

    StoreIsNoUrl(BindHandler parent) {
        super(parent);
    }

    @Override
    public <T> Bindable<T> onStart(ConfigurationPropertyName name, Bindable<T> target, BindContext context) {
        if (name.equals(STORE)
                && !context.getBinder()
                        .bind(name.toString(), String.class)
                        .orElse("")
                        .strip()
                        .matches("(?i)jdbc|redis|memory|")) {
            throw new StoreSetupException(
                    "semel.store must be jdbc, redis or memory. Its value is not shown, since it may be a URL with a"
                            + " password: the variable SEMEL_STORE sets it too.",
                    "If SEMEL_STORE is meant for the semel command, unset it for this application, which takes its"
                            + " store from spring.datasource.url, spring.data.redis.* or semel.redis.url.");
        }
        return super.onStart(name, target, context);
    }
}
