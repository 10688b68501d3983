package dev.semel.gateway;

import dev.semel.Call;
import dev.semel.gateway.internal.admin.Vitals;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Reads a gateway's state for its admin port. */
final class GatewayVitals implements Vitals {
    private final Settings settings;
    private final Shared shared;
    private final KeyPlaces places;

    GatewayVitals(Settings settings, Shared shared) {
        this.settings = settings;
        this.shared = shared;
        this.places = new KeyPlaces(settings.plans());
    }

    @Override
    public long bufferedBytes() {
        return shared.budget().used();
    }

    @Override
    public int openConnections() {
        return shared.connections().taken();
    }

    @Override
    public Map<String, Long> refusals() {
        return shared.refusals().byCode();
    }

    @Override
    public Duration longestCall() {
        return settings.longestCall();
    }

    @Override
    public boolean isDraining() {
        return shared.draining().get();
    }

    @Override
    public List<Call> possibleCalls(String key, String caller, String path) {
        return places.of(key, caller, path);
    }
}
