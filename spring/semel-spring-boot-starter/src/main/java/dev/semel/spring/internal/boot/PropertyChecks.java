package dev.semel.spring.internal.boot;

import java.time.Duration;
import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;

/** Refuses a bare number for one of Semel's durations. Boot would read a retention of 3600 as milliseconds. */
final class PropertyChecks extends AbstractBindHandler {
    private static final ConfigurationPropertyName SEMEL = ConfigurationPropertyName.of("semel");

    PropertyChecks(BindHandler parent) {
        super(parent);
    }

    @Override
    public Object onSuccess(ConfigurationPropertyName name, Bindable<?> target, BindContext context, Object result) {
        if (result instanceof Duration
                && SEMEL.isAncestorOf(name)
                && context.getBinder()
                        .bind(name.toString(), String.class)
                        .orElse("")
                        .strip()
                        .matches("[+-]?\\d+")) {
            throw new IllegalArgumentException(name + " needs a unit, as in 30s or 24h");
        }
        return super.onSuccess(name, target, context, result);
    }
}
