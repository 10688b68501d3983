package dev.semel.gateway.internal.server;

import dev.semel.Call;
import dev.semel.gateway.internal.config.GatewayConfig;
import dev.semel.gateway.internal.keys.KeyLookup;
import dev.semel.gateway.internal.request.GatewayState;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Reads a gateway's state for its admin port. */
public final class GatewayStats {
    private final GatewayConfig settings;
    private final GatewayState shared;
    private final KeyLookup places;

    public GatewayStats(GatewayConfig settings, GatewayState shared) {
        this.settings = settings;
        this.shared = shared;
        this.places = new KeyLookup(settings.routes());
    }

    public long bufferedBytes() {
        return shared.budget().used();
    }

    public int openConnections() {
        return shared.connections().taken();
    }

    public Map<String, Long> refusals() {
        return shared.refusals().byCode();
    }

    public Duration longestCall() {
        return settings.maxCallTime();
    }

    public boolean isDraining() {
        return shared.draining().get();
    }

    public List<Call> possibleCalls(String key, String caller, String path) {
        return places.of(key, caller, path);
    }
}
