package dev.semel.gateway.internal.admin;

import dev.semel.Listener;
import dev.semel.Semel;
import dev.semel.gateway.internal.server.GatewayStats;
import dev.semel.http.StoredResponse;
import dev.semel.micrometer.SemelMeters;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.vertx.core.buffer.Buffer;
import java.util.Set;

/** The engine's meters and the gateway's own, for Prometheus and for the chart. */
final class GatewayMeters {
    private static final String REFUSALS = "semel.gateway.refusals";

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final SemelMeters meters = SemelMeters.create(registry);

    Listener listener() {
        return meters;
    }

    void watch(Semel semel, GatewayStats gateway) {
        meters.watch(semel);
        meters.expect(StoredResponse.OPERATION);
        Gauge.builder("semel.gateway.connections", gateway::openConnections)
                .description("Open client connections")
                .register(registry);
        Gauge.builder("semel.gateway.buffered", gateway::bufferedBytes)
                .description("Memory held for the bodies of protected requests")
                .baseUnit("bytes")
                .register(registry);
        for (String code : gateway.refusals().keySet()) {
            FunctionCounter.builder(REFUSALS, gateway, one -> one.refusals().getOrDefault(code, 0L))
                    .description("Requests that the gateway refused, including those that never became a call")
                    .tag("code", code)
                    .register(registry);
        }
    }

    /** Blocks while the gauges survey the store. */
    AdminResponse scrape() {
        return new AdminResponse(200, "text/plain; version=0.0.4; charset=utf-8", Buffer.buffer(registry.scrape()));
    }

    TrafficHistory.Counts totals() {
        // A status query that finds no record does not count as a refusal.
        double refusals = registry.find(REFUSALS).functionCounters().stream()
                .filter(counter -> !"key-not-found".equals(counter.getId().getTag("code")))
                .mapToDouble(FunctionCounter::count)
                .sum();
        return new TrafficHistory.Counts(
                calls(Set.of("completed", "rejected", "in-doubt")), calls(Set.of("replayed")), (long) refusals);
    }

    private long calls(Set<String> outcomes) {
        return (long) registry.find("semel.calls").tag("outcome", outcomes::contains).counters().stream()
                .mapToDouble(Counter::count)
                .sum();
    }
}
