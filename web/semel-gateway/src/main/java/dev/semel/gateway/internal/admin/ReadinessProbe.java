package dev.semel.gateway.internal.admin;

import dev.semel.Semel;
import dev.semel.gateway.internal.server.GatewayStats;
import io.vertx.core.Future;
import io.vertx.core.Vertx;

/** {@code /readyz}. Confined to the event loop. Probes that overlap share one write to the store. */
final class ReadinessProbe {
    private final Semel semel;
    private final GatewayStats gateway;
    private Future<AdminResponse> latest = Future.succeededFuture();

    ReadinessProbe(Semel semel, GatewayStats gateway) {
        this.semel = semel;
        this.gateway = gateway;
    }

    Future<AdminResponse> check() {
        if (gateway.isDraining()) {
            return Future.succeededFuture(AdminResponse.text(503, "draining"));
        }
        if (latest.isComplete()) {
            latest = Future.fromCompletionStage(semel.probeStore(), Vertx.currentContext())
                    .map(AdminResponse.text(200, "ready"))
                    .otherwise(AdminResponse.text(503, "the store is unavailable, or takes no writes"));
        }
        return latest;
    }
}
