package dev.semel.internal.step;

import dev.semel.Step;
import dev.semel.internal.Checks;
import dev.semel.internal.Text;
import dev.semel.internal.call.Effect;
import dev.semel.internal.runtime.Engine;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;

/** The steps that a builder has been given. */
public final class DeclaredSteps {
    private static final int MAX_STEPS = 100;

    private final Map<String, Step<?>> byName = new LinkedHashMap<>();

    public void add(Step<?>... steps) {
        for (Step<?> step : steps) {
            if (byName.putIfAbsent(step.name(), step) != null) {
                throw new IllegalArgumentException("Two steps are named " + Text.quote(step.name()));
            }
        }
    }

    public Map<String, Step<?>> byName() {
        return Map.copyOf(byName);
    }

    /** Refuses a database step that could never get a connection. Durable work would be accepted, and never end. */
    public void checkCanRun(Engine engine) {
        byName.values().stream()
                .filter(step -> step instanceof Step.Database)
                .map(step -> "The database step " + Text.quote(step.name()))
                .findFirst()
                .filter(step -> !engine.transactions(step).canRunSteps())
                .ifPresent(step -> {
                    throw new IllegalStateException(step + " could never run, because the store's pool gives only one"
                            + " connection, which the store keeps while work runs. Give the pool two or more");
                });
    }

    /** Checks the steps against the store, and returns the effects of the outside ones. */
    public Map<String, Effect<?>> effects(Engine engine, Function<Step.Outside<?>, Effect<?>> effectOf) {
        Checks.within("number of steps", byName.size(), 1, MAX_STEPS);
        Map<String, Effect<?>> effects = new HashMap<>();
        for (Step<?> step : byName.values()) {
            if (step instanceof Step.Outside<?> outside) {
                effects.put(step.name(), effectOf.apply(outside));
            } else {
                engine.transactions("The database step " + Text.quote(step.name()));
            }
        }
        return effects;
    }
}
