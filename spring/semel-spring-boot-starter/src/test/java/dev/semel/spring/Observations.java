package dev.semel.spring;

import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.util.Queue;
import java.util.stream.Collectors;

/** Notes each finished observation as its name and the values of all its tags. */
public final class Observations {
    private Observations() {}

    public static ObservationRegistry into(Queue<String> notes) {
        ObservationRegistry registry = ObservationRegistry.create();
        registry.observationConfig().observationHandler(new ObservationHandler<>() {
            @Override
            public boolean supportsContext(Observation.Context context) {
                return true;
            }

            @Override
            public void onStop(Observation.Context context) {
                notes.add(context.getName()
                        + context.getAllKeyValues().stream()
                                .map(tag -> " " + tag.getValue())
                                .collect(Collectors.joining()));
            }
        });
        return registry;
    }
}
